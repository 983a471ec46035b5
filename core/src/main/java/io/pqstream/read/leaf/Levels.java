package io.pqstream.read.leaf;

import io.pqstream.format.LittleEndian;
import java.util.Arrays;

/**
 * Scans decoded levels eight at a time. No level passes 127, so adding {@code 128 - n} to each byte
 * of a long sets the top bit of just those that reach {@code n}.
 */
public final class Levels {
  private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
  private static final long TOP_BITS = 0x8080_8080_8080_8080L;

  private Levels() {}

  /** Counts the levels in a stretch that are {@code least} or more. */
  public static int countAtLeast(byte[] levels, int from, int to, int least) {
    int count = 0;
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      count += Long.bitCount(eachAtLeast(LittleEndian.getLong(levels, i), least));
    }
    for (; i < to; i++) {
      count += atLeast(levels[i], least);
    }
    return count;
  }

  /**
   * Returns the index of the first level in a stretch that is below {@code least}, or else {@code
   * to}.
   */
  public static int firstBelow(byte[] levels, int from, int to, int least) {
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      long below = eachAtLeast(LittleEndian.getLong(levels, i), least) ^ TOP_BITS;
      if (below != 0) {
        return i + Long.numberOfTrailingZeros(below) / Byte.SIZE;
      }
    }
    while (i < to && levels[i] >= least) {
      i++;
    }
    return i;
  }

  /**
   * Returns for how many levels, in whole eights, the eight at {@code from} come again before
   * {@code to}.
   */
  public static int repeatsOfEight(byte[] levels, int from, int to) {
    int same = Arrays.mismatch(levels, from, to - Long.BYTES, levels, from + Long.BYTES, to);
    return (same < 0 ? to - Long.BYTES - from : same) & -Long.BYTES;
  }

  /** Returns the top bit of each of eight levels that is {@code least} or more. */
  public static long eachAtLeast(long levels, int least) {
    return (levels + (128 - least) * EACH_BYTE) & TOP_BITS;
  }

  /** Returns 1 if {@code level} is {@code least} or more, and otherwise 0, without a branch. */
  public static int atLeast(int level, int least) {
    return (least - 1 - level) >>> 31;
  }

  /** Counts the entries in a stretch that start a row. */
  static int countRowStarts(byte[] repetitions, int from, int to) {
    return to - from - countAtLeast(repetitions, from, to, 1);
  }

  /** Returns the index of the row start that follows {@code rows} others, or else {@code to}. */
  static int afterRows(byte[] repetitions, int from, int to, long rows) {
    long left = rows;
    int i = from;
    for (; i <= to - Long.BYTES; i += Long.BYTES) {
      int starts = Long.BYTES - Long.bitCount(eachAtLeast(LittleEndian.getLong(repetitions, i), 1));
      if (starts > left) {
        break;
      }
      left -= starts;
      if (starts == 0) {
        i += repeatsOfEight(repetitions, i, to);
      }
    }
    for (; i < to; i++) {
      if (repetitions[i] == 0 && left-- == 0) {
        break;
      }
    }
    return i;
  }

  /** Returns the index of the entry with a value that follows {@code values} others. */
  static int afterValues(byte[] definitions, int from, int maxLevel, int values) {
    int i = from;
    for (int left = values; definitions[i] != maxLevel || left > 0; i++) {
      left -= atLeast(definitions[i], maxLevel);
    }
    return i;
  }
}
