package io.pqstream.prune;

import io.pqstream.format.LittleEndian;

/**
 * Parquet's Bloom filter. The upper half of a value's {@link XxHash64} picks a block of eight
 * words, and the lower half picks one bit in each word.
 */
public final class SplitBlockBloomFilter {
  public static final int BLOCK_BYTES = 32;

  private static final int LARGEST = 128 << 20;
  private static final int[] SALTS = {
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31
  };

  private final byte[] bits;

  /** Wraps bits as a file stores them. The caller allocates them, and so accounts for them. */
  public SplitBlockBloomFilter(byte[] bits) {
    if (bits.length == 0 || bits.length % BLOCK_BYTES != 0) {
      throw new IllegalArgumentException("A Bloom filter cannot have " + bits.length + " bytes");
    }
    this.bits = bits;
  }

  /** Returns the power of two, from one block to 128 MiB, that gives a false positive rate. */
  public static int optimalBytes(long distinctValues, double falsePositiveRate) {
    double bytes = -distinctValues / Math.log1p(-Math.pow(falsePositiveRate, 1.0 / SALTS.length));
    int needed = (int) Math.max(BLOCK_BYTES, Math.min(LARGEST, Math.ceil(bytes)));
    return Integer.highestOneBit(needed - 1) << 1;
  }

  public void insert(long hash) {
    int block = blockOffset(hash, bits.length);
    for (int word = 0; word < SALTS.length; word++) {
      int offset = block + word * Integer.BYTES;
      LittleEndian.putInt(bits, offset, LittleEndian.getInt(bits, offset) | bit(hash, word));
    }
  }

  public boolean mayContain(long hash) {
    return blockMayContain(bits, blockOffset(hash, bits.length), hash);
  }

  /** Returns the array that was wrapped. */
  public byte[] bits() {
    return bits;
  }

  /** Returns where the block for a hash starts in a filter of {@code size} bytes. */
  static int blockOffset(long hash, int size) {
    return (int) (((hash >>> 32) * (size / BLOCK_BYTES)) >>> 32) * BLOCK_BYTES;
  }

  static boolean blockMayContain(byte[] bytes, int block, long hash) {
    for (int word = 0; word < SALTS.length; word++) {
      if ((LittleEndian.getInt(bytes, block + word * Integer.BYTES) & bit(hash, word)) == 0) {
        return false;
      }
    }
    return true;
  }

  private static int bit(long hash, int word) {
    return 1 << (((int) hash * SALTS[word]) >>> 27);
  }
}
