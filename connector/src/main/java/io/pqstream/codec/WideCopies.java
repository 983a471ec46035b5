package io.pqstream.codec;

import static io.pqstream.format.LittleEndian.getLong;
import static io.pqstream.format.LittleEndian.putLong;

/**
 * Short copies made eight bytes at a time, which beats {@link System#arraycopy} at the lengths that
 * Snappy and LZ4 mostly hold. Each may read and write up to {@link #OVERRUN} bytes too many.
 */
final class WideCopies {
  static final int OVERRUN = 16;

  private WideCopies() {}

  /** Copies the 16 bytes as they were before the call, so the two ranges may overlap. */
  static void copy16(byte[] source, int from, byte[] out, int to) {
    long first = getLong(source, from);
    long second = getLong(source, from + 8);
    putLong(out, to, first);
    putLong(out, to + 8, second);
  }

  /** Copies {@code length} bytes from {@code distance > 0} before {@code to}, which may overlap. */
  static void copyMatch(byte[] out, int to, int distance, int length) {
    if (distance < Long.BYTES) {
      repeatPattern(out, to, distance, length);
      return;
    }
    extend16(out, to, distance);
    if (length > 16) {
      copyRest(out, to + 16, distance, to + length);
    }
  }

  private static void copyRest(byte[] out, int start, int distance, int end) {
    for (int to = start; to < end; to += 16) {
      extend16(out, to, distance);
    }
  }

  /** The second half may copy what the first has just written. */
  private static void extend16(byte[] out, int to, int distance) {
    putLong(out, to, getLong(out, to - distance));
    putLong(out, to + 8, getLong(out, to + 8 - distance));
  }

  private static void repeatPattern(byte[] out, int to, int period, int length) {
    int bits = period * 8;
    long pattern = getLong(out, to - period) & ((1L << bits) - 1);
    for (int filled = bits; filled < Long.SIZE; filled *= 2) {
      pattern |= pattern << filled;
    }
    int wholePeriods = Long.BYTES - Long.BYTES % period;
    for (int done = 0; done < length; done += wholePeriods) {
      putLong(out, to + done, pattern);
    }
  }
}
