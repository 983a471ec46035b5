package io.pqstream.spark.plan.compute;

import io.pqstream.compute.Numbers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** The types whose values are computed as {@link Numbers}, and their way there and back. */
final class NumberTypes {
  private NumberTypes() {}

  /** A wide decimal is one too, for as long as its values fit a long. */
  static boolean includes(DataType type) {
    return isInt(type)
        || isLong(type)
        || isFloating(type)
        || type instanceof BooleanType
        || type instanceof ByteType
        || type instanceof ShortType
        || (type instanceof DecimalType decimal && decimal.scale() >= 0);
  }

  /** Tells whether every value of a type fits. */
  static boolean alwaysFits(DataType type) {
    return includes(type)
        && !(type instanceof DecimalType decimal
            && decimal.precision() > Decimal.MAX_LONG_DIGITS());
  }

  static boolean isInt(DataType type) {
    return type instanceof IntegerType
        || type instanceof DateType
        || type instanceof YearMonthIntervalType;
  }

  static boolean isLong(DataType type) {
    return type instanceof LongType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type instanceof DayTimeIntervalType;
  }

  static boolean isFloating(DataType type) {
    return type instanceof DoubleType || type instanceof FloatType;
  }

  /** Tells whether the values of a type are equal, and are ordered, as their bytes are. */
  static boolean isBytes(DataType type) {
    return type instanceof BinaryType || type.equals(DataTypes.StringType);
  }

  /** Returns the scale of an integer or a decimal, or -1 for any other type. */
  static int scale(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal.scale()
        : type instanceof IntegralType ? 0 : -1;
  }

  /** Returns a magnitude below which an integer or a decimal fits its type. */
  static double limit(DataType type) {
    return type instanceof DecimalType decimal
        ? Math.pow(10, decimal.precision()) * (1 - 1e-9)
        : Math.pow(2, Byte.SIZE * type.defaultSize() - 1);
  }

  /**
   * Returns what reads a value that is not null. It throws {@link Irregular} for a decimal that
   * does not fit.
   */
  static ToLongFunction<InternalRow> reader(DataType type) {
    if (isInt(type)) {
      return row -> row.getInt(0);
    } else if (isLong(type)) {
      return row -> row.getLong(0);
    } else if (type instanceof BooleanType) {
      return row -> row.getBoolean(0) ? 1 : 0;
    } else if (type instanceof DoubleType) {
      return row -> Double.doubleToRawLongBits(row.getDouble(0));
    } else if (type instanceof FloatType) {
      return row -> Double.doubleToRawLongBits(row.getFloat(0));
    } else if (type instanceof DecimalType decimal) {
      return row -> unscaled(row.getDecimal(0, decimal.precision(), decimal.scale()), decimal);
    }
    return type instanceof ByteType ? row -> row.getByte(0) : row -> row.getShort(0);
  }

  private static long unscaled(Decimal value, DecimalType type) {
    if (value.scale() == type.scale() && value.precision() <= Decimal.MAX_LONG_DIGITS()) {
      return value.toUnscaledLong();
    }
    BigInteger unscaled = value.toJavaBigDecimal().unscaledValue();
    if (value.scale() != type.scale() || unscaled.bitLength() >= Long.SIZE) {
      throw Irregular.INSTANCE;
    }
    return unscaled.longValue();
  }

  static Decimal decimal(long unscaled, int scale) {
    return Math.abs((double) unscaled) < 1e17 && scale <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(unscaled, Decimal.MAX_LONG_DIGITS(), scale)
        : Decimal.apply(BigDecimal.valueOf(unscaled, scale));
  }

  /** Writes a number of a type that {@link #alwaysFits}. */
  static void write(long value, DataType type, UnsafeRowWriter row, int ordinal) {
    if (isInt(type)) {
      row.write(ordinal, (int) value);
    } else if (type instanceof BooleanType) {
      row.write(ordinal, value != 0);
    } else if (type instanceof ByteType) {
      row.write(ordinal, (byte) value);
    } else if (type instanceof ShortType) {
      row.write(ordinal, (short) value);
    } else if (type instanceof FloatType) {
      row.write(ordinal, (float) Double.longBitsToDouble(value));
    } else {
      row.write(ordinal, value);
    }
  }
}
