package io.pqstream.compute;

import java.math.BigInteger;

/**
 * Arithmetic on every row of a batch, in loops that the JIT can vectorize. No row is checked for
 * overflow: a kernel returns false if the magnitudes of its operands leave room for one.
 */
public final class Arithmetic {
  /** What a long is known to hold, though magnitudes are multiplied as doubles. */
  public static final double LARGEST = 0x1p62;

  /** A double holds each whole number below this, with a bit to spare. */
  private static final double EXACT_IN_DOUBLE = 0x1p52;

  /** An operation on two numbers. */
  public enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE
  }

  private Arithmetic() {}

  /** Takes any operator but division, and the magnitude that results must stay below. */
  public static boolean onIntegers(
      Operator operator, Numbers left, Numbers right, double limit, Numbers result) {
    double most =
        operator == Operator.MULTIPLY
            ? left.magnitude() * right.magnitude()
            : left.magnitude() + right.magnitude();
    if (most >= Math.min(limit, LARGEST)) {
      return false;
    }
    int size = left.size();
    long[] a = left.values();
    long[] b = right.values();
    long[] into = result.start(size);
    switch (operator) {
      case ADD -> add(a, b, into, size);
      case SUBTRACT -> subtract(a, b, into, size);
      case MULTIPLY -> multiply(a, b, into, size);
      default -> throw new IllegalArgumentException("Integers are not divided here");
    }
    result.takeNulls(left, right);
    return true;
  }

  private static void add(long[] a, long[] b, long[] into, int size) {
    for (int row = 0; row < size; row++) {
      into[row] = a[row] + b[row];
    }
  }

  private static void subtract(long[] a, long[] b, long[] into, int size) {
    for (int row = 0; row < size; row++) {
      into[row] = a[row] - b[row];
    }
  }

  private static void multiply(long[] a, long[] b, long[] into, int size) {
    for (int row = 0; row < size; row++) {
      into[row] = a[row] * b[row];
    }
  }

  /**
   * Gives the remainders of a positive divisor.
   *
   * @param isPositive whether those of negative numbers are positive too
   */
  public static void remainder(Numbers source, long divisor, boolean isPositive, Numbers result) {
    int size = source.size();
    long[] from = source.values();
    long[] into = result.start(size);
    long lift = isPositive ? divisor : 0;
    for (int row = 0; row < size; row++) {
      long rest = from[row] % divisor;
      into[row] = rest + (lift & (rest >> 63));
    }
    result.takeNulls(source, source);
  }

  /** Returns false for a division by zero in one of the rows. */
  public static boolean onDoubles(Operator operator, Numbers left, Numbers right, Numbers result) {
    int size = left.size();
    long[] a = left.values();
    long[] b = right.values();
    long[] into = result.start(size);
    boolean isRegular = true;
    for (int row = 0; row < size; row++) {
      double x = Double.longBitsToDouble(a[row]);
      double y = Double.longBitsToDouble(b[row]);
      double value;
      if (operator == Operator.MULTIPLY) {
        value = x * y;
      } else if (operator == Operator.DIVIDE) {
        isRegular &= y != 0 || right.isNull(row);
        value = x / y;
      } else {
        value = operator == Operator.ADD ? x + y : x - y;
      }
      into[row] = Double.doubleToRawLongBits(value);
    }
    result.takeNulls(left, right);
    return isRegular;
  }

  /**
   * Multiplies by {@code 10^digits}, which is from -18 to 18.
   *
   * @param rounds whether to round a half away from zero, or else to cut off any fraction
   */
  public static boolean rescale(
      Numbers source, int digits, boolean rounds, double limit, Numbers result) {
    long factor = BigInteger.TEN.pow(Math.abs(digits)).longValueExact();
    double most = digits >= 0 ? source.magnitude() * factor : source.magnitude() / factor + 1;
    if (most >= Math.min(limit, LARGEST) || source.magnitude() >= LARGEST) {
      return false;
    }
    int size = source.size();
    long[] from = source.values();
    long[] into = result.start(size);
    if (digits >= 0) {
      for (int row = 0; row < size; row++) {
        into[row] = from[row] * factor;
      }
    } else {
      long half = rounds ? factor / 2 : 0;
      for (int row = 0; row < size; row++) {
        into[row] = (from[row] + Long.signum(from[row]) * half) / factor;
      }
    }
    result.takeNulls(source, source);
    return true;
  }

  /**
   * Gives the doubles that are nearest to integers over {@code 10^scale}, which is from 0 to 18.
   */
  public static boolean toDoubles(Numbers source, int scale, Numbers result) {
    if (scale > 0 && source.magnitude() >= EXACT_IN_DOUBLE) {
      return false;
    }
    double divisor = BigInteger.TEN.pow(scale).doubleValue();
    int size = source.size();
    long[] from = source.values();
    long[] into = result.start(size);
    for (int row = 0; row < size; row++) {
      into[row] = Double.doubleToRawLongBits(scale == 0 ? (double) from[row] : from[row] / divisor);
    }
    result.takeNulls(source, source);
    return true;
  }
}
