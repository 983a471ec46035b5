package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.LittleEndian;
import io.pqstream.format.ValueOrder;
import io.pqstream.format.write.Bound;
import io.pqstream.format.write.BoundOrder;
import io.pqstream.format.write.ValueRange;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the range of the values of a page. */
final class PageRanges {
  /** Where the least and the greatest of some values start. */
  private record Positions(int min, int max) {}

  private PageRanges() {}

  /**
   * Returns the range of one or more values, or null if they have none. Bounds of byte arrays are
   * at most {@code limit} long, and no more than that of any value is copied.
   */
  static @Nullable ValueRange of(PlainValues values, BoundOrder order, int limit) {
    return switch (order.values()) {
      case SIGNED -> ofIntegers(values, 0);
      case UNSIGNED -> ofIntegers(values, Long.MIN_VALUE);
      case FLOATING -> ofFloatingPoint(values);
      case BOOLEAN, BIG_ENDIAN -> ofBytes(values, order, Integer.MAX_VALUE);
      case BYTES -> ofBytes(values, order, limit);
      case INSTANT, UNDEFINED -> null;
    };
  }

  static int countNans(PlainValues floatingPoint) {
    int nans = 0;
    for (int i = 0; i < floatingPoint.count(); i++) {
      nans += Double.isNaN(floatingPoint(floatingPoint, i)) ? 1 : 0;
    }
    return nans;
  }

  /**
   * Returns the least and the greatest value as they are, or null if all are NaN. Unlike a page's
   * statistics, this passes over NaN, keeps the sign of a zero, and cuts a byte array to {@code
   * limit} without raising it.
   */
  static @Nullable ValueRange extremes(PlainValues values, BoundOrder order, int limit) {
    return switch (order.values()) {
      case FLOATING -> extremeNumbers(values);
      case BYTES -> {
        Positions found = findExtremes(values, order);
        yield new ValueRange(prefix(values, found.min, limit), prefix(values, found.max, limit));
      }
      default -> of(values, order, limit);
    };
  }

  private static Bound prefix(PlainValues values, int position, int limit) {
    return Bound.lower(
        values.bytes().array(),
        values.start(position),
        values.length(position),
        limit,
        /* text= */ false);
  }

  private static @Nullable ValueRange extremeNumbers(PlainValues values) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < values.count(); i++) {
      double value = floatingPoint(values, i);
      if (!Double.isNaN(value)) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    return min > max
        ? null
        : new ValueRange(
            floatingPointBound(min, values.width()), floatingPointBound(max, values.width()));
  }

  /** With its top bit flipped, an unsigned number compares as signed, even if sign-extended. */
  private static ValueRange ofIntegers(PlainValues values, long flip) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    byte[] bytes = values.bytes().array();
    int width = values.width();
    for (int i = 0, count = values.count(); i < count; i++) {
      long value = PlainValues.number(bytes, i, width) ^ flip;
      if (value < min || value > max) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    return new ValueRange(
        numberBound(min ^ flip, values.width()), numberBound(max ^ flip, values.width()));
  }

  private static @Nullable ValueRange ofFloatingPoint(PlainValues values) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    byte[] bytes = values.bytes().array();
    int width = values.width();
    for (int i = 0, count = values.count(); i < count; i++) {
      double value = floatingPoint(PlainValues.number(bytes, i, width), width);
      if (!(value >= min && value <= max)) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    if (Double.isNaN(min)) {
      return null;
    }
    // The format asks that a bound of zero take in both zeros.
    return new ValueRange(
        floatingPointBound(min == 0 ? -0.0 : min, values.width()),
        floatingPointBound(max == 0 ? 0.0 : max, values.width()));
  }

  private static @Nullable ValueRange ofBytes(PlainValues values, BoundOrder order, int limit) {
    Positions found = findExtremes(values, order);
    int min = found.min;
    int max = found.max;
    byte[] bytes = values.bytes().array();
    boolean text = order.isText();
    Bound lower = Bound.lower(bytes, values.start(min), values.length(min), limit, text);
    Bound upper = Bound.upper(bytes, values.start(max), values.length(max), limit, text);
    return upper == null ? null : new ValueRange(lower, upper);
  }

  /** Orders values by their first eight bytes, as one number, and looks further only on a tie. */
  private static Positions findExtremes(PlainValues values, BoundOrder order) {
    // Flipping the top bit makes a signed comparison order unsigned bytes.
    long flip = order.values() == ValueOrder.BIG_ENDIAN ? 0 : Long.MIN_VALUE;
    long minKey = Long.MAX_VALUE;
    long maxKey = Long.MIN_VALUE;
    int min = 0;
    int max = 0;
    int minLength = values.length(0);
    int maxLength = minLength;
    byte[] bytes = values.bytes().array();
    int width = values.width();
    for (int position = 0, size = values.bytes().size(); position < size; ) {
      int start = PlainValues.start(position, width);
      int length = PlainValues.length(bytes, position, width);
      long key = Long.reverseBytes(PlainValues.word(bytes, start, length)) ^ flip;
      if (key < minKey
          || (key == minKey
              && (length > Long.BYTES || length < minLength)
              && compareTied(values, position, min) < 0)) {
        minKey = key;
        min = position;
        minLength = length;
      }
      if (key > maxKey
          || (key == maxKey
              && (length > Long.BYTES || length > maxLength)
              && compareTied(values, position, max) > 0)) {
        maxKey = key;
        max = position;
        maxLength = length;
      }
      position = start + length;
    }
    return new Positions(min, max);
  }

  private static int compareTied(PlainValues values, int left, int right) {
    int leftLength = values.length(left);
    int rightLength = values.length(right);
    if (leftLength <= Long.BYTES || rightLength <= Long.BYTES) {
      return leftLength - rightLength;
    }
    byte[] bytes = values.bytes().array();
    int a = values.start(left);
    int b = values.start(right);
    return Arrays.compareUnsigned(bytes, a, a + leftLength, bytes, b, b + rightLength);
  }

  private static double floatingPoint(PlainValues values, int index) {
    return floatingPoint(values.number(index), values.width());
  }

  private static double floatingPoint(long bits, int width) {
    return width == Long.BYTES ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
  }

  private static Bound floatingPointBound(double value, int width) {
    return numberBound(
        width == Long.BYTES ? Double.doubleToLongBits(value) : Float.floatToIntBits((float) value),
        width);
  }

  private static Bound numberBound(long bits, int width) {
    byte[] bytes = new byte[Long.BYTES];
    LittleEndian.putLong(bytes, 0, bits);
    return new Bound(Arrays.copyOf(bytes, width), true);
  }
}
