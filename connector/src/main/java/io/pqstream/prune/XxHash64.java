package io.pqstream.prune;

import io.pqstream.format.LittleEndian;

/** The 64-bit xxHash with seed zero, which Bloom filters take of a value's PLAIN bytes. */
public final class XxHash64 {
  private static final long PRIME_1 = 0x9E3779B185EBCA87L;
  private static final long PRIME_2 = 0xC2B2AE3D27D4EB4FL;
  private static final long PRIME_3 = 0x165667B19E3779F9L;
  private static final long PRIME_4 = 0x85EBCA77C2B2AE63L;
  private static final long PRIME_5 = 0x27D4EB2F165667C5L;
  private static final int STRIPE = 32;

  private XxHash64() {}

  /** Hashes an INT32, or the bits of a FLOAT. */
  public static long hashInt(int value) {
    return avalanche(mixInt(PRIME_5 + Integer.BYTES, value));
  }

  /** Hashes an INT64, or the bits of a DOUBLE. */
  public static long hashLong(long value) {
    return avalanche(mixLong(PRIME_5 + Long.BYTES, value));
  }

  /** Hashes a byte array, without a length prefix. */
  public static long hash(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int position = end - length % STRIPE;
    long hash = (length < STRIPE ? PRIME_5 : stripes(bytes, offset, position)) + length;
    for (; end - position >= Long.BYTES; position += Long.BYTES) {
      hash = mixLong(hash, LittleEndian.getLong(bytes, position));
    }
    if (end - position >= Integer.BYTES) {
      hash = mixInt(hash, LittleEndian.getInt(bytes, position));
      position += Integer.BYTES;
    }
    for (; position < end; position++) {
      hash = Long.rotateLeft(hash ^ ((bytes[position] & 0xFF) * PRIME_5), 11) * PRIME_1;
    }
    return avalanche(hash);
  }

  private static long stripes(byte[] bytes, int start, int end) {
    long a = 0x60EA27EEADC0B5D6L; // The first two primes, added modulo 2^64.
    long b = PRIME_2;
    long c = 0;
    long d = -PRIME_1;
    for (int position = start; position < end; position += STRIPE) {
      a = round(a, LittleEndian.getLong(bytes, position));
      b = round(b, LittleEndian.getLong(bytes, position + 8));
      c = round(c, LittleEndian.getLong(bytes, position + 16));
      d = round(d, LittleEndian.getLong(bytes, position + 24));
    }
    long hash =
        Long.rotateLeft(a, 1)
            + Long.rotateLeft(b, 7)
            + Long.rotateLeft(c, 12)
            + Long.rotateLeft(d, 18);
    return merge(merge(merge(merge(hash, a), b), c), d);
  }

  private static long round(long lane, long input) {
    return Long.rotateLeft(lane + input * PRIME_2, 31) * PRIME_1;
  }

  private static long merge(long hash, long lane) {
    return (hash ^ round(0, lane)) * PRIME_1 + PRIME_4;
  }

  private static long mixLong(long hash, long input) {
    return Long.rotateLeft(hash ^ round(0, input), 27) * PRIME_1 + PRIME_4;
  }

  private static long mixInt(long hash, int input) {
    return Long.rotateLeft(hash ^ (Integer.toUnsignedLong(input) * PRIME_1), 23) * PRIME_2
        + PRIME_3;
  }

  private static long avalanche(long hash) {
    long mixed = (hash ^ (hash >>> 33)) * PRIME_2;
    mixed = (mixed ^ (mixed >>> 29)) * PRIME_3;
    return mixed ^ (mixed >>> 32);
  }
}
