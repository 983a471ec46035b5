package io.pqstream.encoding;

import io.pqstream.format.LittleEndian;

/**
 * Writes the hybrid of run-length encoding and bit packing that holds levels and dictionary ids.
 */
public final class HybridEncoder {
  private static final int GROUP = 8;

  /** The most packed values that a header of one byte counts. Other writers stop there too. */
  public static final int LONGEST_PACKED_RUN = 63 * GROUP;

  private HybridEncoder() {}

  /** Returns the bits that values up to {@code largest} need. */
  public static int bitWidth(int largest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(largest);
  }

  /** Appends the first {@code count} values, without a length in front. */
  public static void encode(int[] values, int count, int bitWidth, ByteBuilder out) {
    // Only the last packed run may end inside a group, so a repeat must begin where a group would.
    int unwritten = 0;
    int at = 0;
    while (at <= count - GROUP) {
      if (isUniformGroup(values, at)) {
        int end = at + GROUP;
        while (end < count && values[end] == values[at]) {
          end++;
        }
        encodePacked(values, unwritten, at, bitWidth, out);
        encodeRepeat(values[at], end - at, bitWidth, out);
        at = end;
        unwritten = end;
      } else {
        at += GROUP;
      }
    }
    encodePacked(values, unwritten, count, bitWidth, out);
  }

  /**
   * The same for levels, whose long runs it passes eight at a time.
   *
   * @param scratch has room for the {@link #LONGEST_PACKED_RUN}
   * @param histogram counts each level
   */
  public static void encode(
      byte[] levels, int count, int[] scratch, int[] histogram, ByteBuilder out) {
    int bitWidth = bitWidth(histogram.length - 1);
    int packed = 0;
    for (int at = 0; at < count; ) {
      long eight = levels[at] * 0x0101_0101_0101_0101L;
      int end = at;
      while (end <= count - GROUP && LittleEndian.getLong(levels, end) == eight) {
        end += GROUP;
      }
      if (end > at || packed == LONGEST_PACKED_RUN) {
        encodePacked(scratch, 0, packed, bitWidth, out);
        packed = 0;
      }
      if (end > at) {
        while (end < count && levels[end] == levels[at]) {
          end++;
        }
        encodeRepeat(levels[at], end - at, bitWidth, out);
        histogram[levels[at]] += end - at;
        at = end;
      } else {
        for (end = Math.min(count, at + GROUP); at < end; at++) {
          scratch[packed++] = levels[at];
          histogram[levels[at]]++;
        }
      }
    }
    encodePacked(scratch, 0, packed, bitWidth, out);
  }

  /** Appends one value, {@code count} times. */
  public static void encodeRepeat(int value, int count, int bitWidth, ByteBuilder out) {
    out.writeVarint((long) count << 1);
    for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
      out.write(value >>> shift);
    }
  }

  /** Appends booleans as PLAIN has them: one bit each, in no runs. */
  public static void encodeBits(int[] zerosAndOnes, int count, ByteBuilder out) {
    BitPacker.pack(zerosAndOnes, 0, count, 1, out);
  }

  private static boolean isUniformGroup(int[] values, int start) {
    int difference = 0;
    for (int i = 1; i < GROUP; i++) {
      difference |= values[start + i] ^ values[start];
    }
    return difference == 0;
  }

  private static void encodePacked(int[] values, int from, int to, int bitWidth, ByteBuilder out) {
    for (int at = from; at < to; at += LONGEST_PACKED_RUN) {
      int count = Math.min(to - at, LONGEST_PACKED_RUN);
      out.write(((count + GROUP - 1) / GROUP) << 1 | 1);
      BitPacker.pack(values, at, count, bitWidth, out);
    }
  }
}
