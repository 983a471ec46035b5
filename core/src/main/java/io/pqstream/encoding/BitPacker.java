package io.pqstream.encoding;

import io.pqstream.format.LittleEndian;

/** Packs numbers at a fixed width, from the least significant bit up. */
final class BitPacker {
  private BitPacker() {}

  /**
   * Appends {@code count} values of up to 32 bits, and zeros up to a multiple of eight values. No
   * value may have a bit set above the width.
   */
  static void pack(int[] values, int offset, int count, int bitWidth, ByteBuilder out) {
    int at = out.extend((count + 7) / 8 * bitWidth);
    byte[] bytes = out.array();
    int i = offset;
    int end = offset + count;
    // Each store may reach past what it means to write, at most into the builder's slack.
    for (; bitWidth <= 2 * Byte.SIZE && i <= end - 8; i += 8, at += bitWidth) {
      long low = packFour(values, i, bitWidth);
      long high = packFour(values, i + 4, bitWidth);
      int lowBits = 4 * bitWidth;
      LittleEndian.putLong(bytes, at, low | high << (lowBits - 1) << 1);
      if (bitWidth > Byte.SIZE) {
        LittleEndian.putLong(bytes, at + Long.BYTES, high >>> (Long.SIZE - lowBits));
      }
    }
    long pending = 0;
    for (int pendingBits = 0; i < end; i++) {
      pending |= Integer.toUnsignedLong(values[i]) << pendingBits;
      pendingBits += bitWidth;
      LittleEndian.putLong(bytes, at, pending);
      at += pendingBits >>> 3;
      pending >>>= pendingBits & ~7;
      pendingBits &= 7;
    }
    finish(pending, at, out);
  }

  private static long packFour(int[] values, int from, int bitWidth) {
    long low = values[from] | (long) values[from + 1] << bitWidth;
    long high = values[from + 2] | (long) values[from + 3] << bitWidth;
    return low | high << (2 * bitWidth);
  }

  /** Appends a multiple of eight values of up to 64 bits. */
  static void pack(long[] values, int offset, int count, int bitWidth, ByteBuilder out) {
    int at = out.extend(count / 8 * bitWidth);
    byte[] bytes = out.array();
    long pending = 0;
    int pendingBits = 0;
    for (int i = offset; i < offset + count; i++) {
      pending |= values[i] << pendingBits;
      pendingBits += bitWidth;
      if (pendingBits >= Long.SIZE) {
        LittleEndian.putLong(bytes, at, pending);
        at += Long.BYTES;
        pendingBits -= Long.SIZE;
        pending = pendingBits == 0 ? 0 : values[i] >>> (bitWidth - pendingBits);
      }
    }
    finish(pending, at, out);
  }

  private static void finish(long pending, int from, ByteBuilder out) {
    long rest = pending;
    for (int at = from; at < out.size(); at++, rest >>>= Byte.SIZE) {
      out.array()[at] = (byte) rest;
    }
  }
}
