package io.pqstream.compute;

import io.pqstream.prune.FloatRank;
import java.util.Arrays;
import java.util.function.LongPredicate;

/** Comparisons, and SQL's logic of three values, on every row of a batch. No loop has a branch. */
public final class Logic {
  private Logic() {}

  /** Gives integers that compare as SQL compares these doubles. */
  public static void rank(Numbers doubles, Numbers result) {
    long[] from = doubles.values();
    long[] into = result.start(doubles.size());
    for (int row = 0; row < doubles.size(); row++) {
      into[row] = FloatRank.ofBits(from[row]);
    }
    result.takeNulls(doubles, doubles);
  }

  /** Gives {@code left < right}, or its opposite. */
  public static void less(Numbers left, Numbers right, boolean isNegated, Numbers result) {
    int size = left.size();
    long[] a = left.values();
    long[] b = right.values();
    long[] into = result.start(size);
    long flip = isNegated ? 1 : 0;
    for (int row = 0; row < size; row++) {
      long difference = a[row] - b[row];
      // The difference has the wrong sign where it overflows.
      into[row] = ((difference ^ ((a[row] ^ b[row]) & (difference ^ a[row]))) >>> 63) ^ flip;
    }
    result.takeNulls(left, right);
  }

  public static void equal(Numbers left, Numbers right, Numbers result) {
    int size = left.size();
    long[] a = left.values();
    long[] b = right.values();
    long[] into = result.start(size);
    for (int row = 0; row < size; row++) {
      long bits = a[row] ^ b[row];
      into[row] = ((bits - 1) & ~bits) >>> 63;
    }
    result.takeNulls(left, right);
  }

  /** Gives what a costly test says of some rows. A run of equal numbers is tested once. */
  public static void test(Numbers column, Rows rows, LongPredicate test, Numbers result) {
    long[] from = column.values();
    long[] into = result.start(column.size());
    int[] numbers = rows.numbers();
    for (int i = 0, previous = -1; i < rows.count(); previous = numbers[i++]) {
      int row = numbers[i];
      into[row] =
          previous >= 0 && from[row] == from[previous]
              ? into[previous]
              : test.test(from[row]) ? 1 : 0;
    }
    result.takeNulls(column, column);
  }

  public static void not(Numbers condition, Numbers result) {
    long[] from = condition.values();
    long[] into = result.start(condition.size());
    for (int row = 0; row < condition.size(); row++) {
      into[row] = from[row] ^ 1;
    }
    result.takeNulls(condition, condition);
  }

  public static void isNull(Numbers column, Numbers result) {
    long[] into = result.start(column.size());
    if (!column.hasNulls()) {
      Arrays.fill(into, 0, column.size(), 0);
      return;
    }
    byte[] nulls = column.nulls();
    for (int row = 0; row < column.size(); row++) {
      into[row] = nulls[row];
    }
  }

  /**
   * Gives {@code left AND right}. Where the left is false, the right may be anything, so that it
   * need not have been computed.
   */
  public static void and(Numbers left, Numbers right, Numbers result) {
    int size = left.size();
    long[] a = left.values();
    long[] b = right.values();
    long[] into = result.start(size);
    for (int row = 0; row < size; row++) {
      into[row] = a[row] & b[row] & 1;
    }
    result.takeNulls(left, right);
    if (result.hasNulls()) {
      byte[] nulls = result.nulls();
      for (int row = 0; row < size; row++) {
        if ((!left.isNull(row) && (a[row] & 1) == 0) || (!right.isNull(row) && (b[row] & 1) == 0)) {
          nulls[row] = 0;
        }
      }
    }
  }

  /**
   * Gives {@code first} where a condition is true, and {@code second} where it is false or null.
   */
  public static void choose(Numbers condition, Numbers first, Numbers second, Numbers result) {
    int size = condition.size();
    long[] tests = condition.values();
    long[] a = first.values();
    long[] b = second.values();
    long[] into = result.start(size);
    if (!condition.hasNulls() && !first.hasNulls() && !second.hasNulls()) {
      for (int row = 0; row < size; row++) {
        into[row] = b[row] ^ ((a[row] ^ b[row]) & -(tests[row] & 1));
      }
      return;
    }
    byte[] nulls = result.startNulls();
    for (int row = 0; row < size; row++) {
      Numbers chosen = (tests[row] & 1) != 0 && !condition.isNull(row) ? first : second;
      into[row] = chosen.values()[row];
      nulls[row] = (byte) (chosen.isNull(row) ? 1 : 0);
    }
  }
}
