package io.pqstream.read.filter;

import io.pqstream.format.LittleEndian;
import io.pqstream.prune.Value;
import io.pqstream.prune.ValueSet;
import java.util.Arrays;

/** A test of the bytes from {@code start} up to {@code end}, which allocates nothing. */
@FunctionalInterface
public interface BytesMatcher {
  boolean matches(byte[] bytes, int start, int end);

  default BytesMatcher negate() {
    return (bytes, start, end) -> !matches(bytes, start, end);
  }

  /** Matches the strings or binaries in a set. */
  static BytesMatcher stringsIn(ValueSet set) {
    byte[][] edges =
        set.edges().stream().map(edge -> ((Value.Bytes) edge).bytes()).toArray(byte[][]::new);
    if (edges.length == 2 && set.edges().get(0).next().equals(set.edges().get(1))) {
      byte[] only = edges[0];
      BytesMatcher equal =
          (bytes, start, end) -> Arrays.equals(only, 0, only.length, bytes, start, end);
      return set.startsInside() ? equal.negate() : equal;
    }
    return among(edges, set.startsInside(), false);
  }

  /** Matches the unscaled big-endian decimals in a set. */
  static BytesMatcher decimalsIn(ValueSet set) {
    byte[][] edges =
        set.edges().stream()
            .map(edge -> ((Value.Whole) edge).number().toByteArray())
            .toArray(byte[][]::new);
    return among(edges, set.startsInside(), true);
  }

  static BytesMatcher endingWith(byte[] part) {
    return (bytes, start, end) ->
        end - start >= part.length && occursAt(part, bytes, end - part.length);
  }

  static BytesMatcher containing(byte[] part) {
    return (bytes, start, end) -> find(part, bytes, start, end - part.length) >= 0;
  }

  /**
   * Matches what begins with the first of two or more parts, ends with the last, and has the others
   * in turn.
   */
  static BytesMatcher withPartsInTurn(byte[][] parts) {
    byte[] first = parts[0];
    byte[] last = parts[parts.length - 1];
    return (bytes, start, end) -> {
      int position = start + first.length;
      int limit = end - last.length;
      if (position > limit || !occursAt(first, bytes, start) || !occursAt(last, bytes, limit)) {
        return false;
      }
      for (int i = 1; i < parts.length - 1; i++) {
        int found = find(parts[i], bytes, position, limit - parts[i].length);
        if (found < 0) {
          return false;
        }
        position = found + parts[i].length;
      }
      return true;
    };
  }

  private static BytesMatcher among(byte[][] edges, boolean startsInside, boolean decimal) {
    return (bytes, start, end) -> {
      int passed = 0;
      int ahead = edges.length;
      while (passed < ahead) {
        int middle = (passed + ahead) >>> 1;
        byte[] edge = edges[middle];
        int order =
            decimal
                ? compareSigned(edge, bytes, start, end)
                : Arrays.compareUnsigned(edge, 0, edge.length, bytes, start, end);
        if (order <= 0) {
          passed = middle + 1;
        } else {
          ahead = middle;
        }
      }
      return startsInside == (passed % 2 == 0);
    };
  }

  /** Compares two's complement numbers of any lengths, by extending the sign of the shorter. */
  private static int compareSigned(byte[] left, byte[] right, int start, int end) {
    int leftSign = left[0] >> 7;
    int rightSign = start < end ? right[start] >> 7 : 0;
    int order = leftSign - rightSign;
    for (int back = Math.max(left.length, end - start); order == 0 && back > 0; back--) {
      int leftByte = back > left.length ? leftSign : left[left.length - back];
      int rightByte = back > end - start ? rightSign : right[end - back];
      order = (leftByte & 0xFF) - (rightByte & 0xFF);
    }
    return order;
  }

  /**
   * Returns the first position of a part, or -1. It tries eight at a time, by the part's first and
   * last bytes.
   */
  private static int find(byte[] part, byte[] bytes, int first, int last) {
    if (part.length == 0) {
      return first;
    }
    long ones = 0x0101010101010101L;
    long heads = (part[0] & 0xFF) * ones;
    long tails = (part[part.length - 1] & 0xFF) * ones;
    int position = first;
    int lastLoad = Math.min(last, bytes.length - Long.BYTES - (part.length - 1));
    for (; position <= lastLoad; position += Long.BYTES) {
      long differences =
          (LittleEndian.getLong(bytes, position) ^ heads)
              | (LittleEndian.getLong(bytes, position + part.length - 1) ^ tails);
      long zeros = (differences - ones) & ~differences & (ones << 7);
      for (; zeros != 0; zeros &= zeros - 1) {
        int candidate = position + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
        if (candidate <= last && occursAt(part, bytes, candidate)) {
          return candidate;
        }
      }
    }
    for (; position <= last; position++) {
      if (bytes[position] == part[0] && occursAt(part, bytes, position)) {
        return position;
      }
    }
    return -1;
  }

  private static boolean occursAt(byte[] part, byte[] bytes, int position) {
    return part.length == 0
        || Arrays.equals(part, 0, part.length, bytes, position, position + part.length);
  }
}
