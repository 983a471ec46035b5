package io.pqstream.spark.types;

import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** Finds a type that holds every value of two others exactly. */
public final class Widening {
  private static final List<DataType> INTEGERS =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);
  private static final List<DataType> FIT_A_DOUBLE =
      List.of(
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.FloatType,
          DataTypes.DoubleType);
  private static final List<DataType> LOCAL_DATES =
      List.of(DataTypes.DateType, DataTypes.TimestampNTZType);

  private Widening() {}

  /** Returns such a type, or null if there is none. */
  static @Nullable DataType of(DataType left, DataType right) {
    if (left.equals(right)) {
      return left;
    }
    List<DataType> both = List.of(left, right);
    if (INTEGERS.containsAll(both)) {
      return INTEGERS.get(Math.max(INTEGERS.indexOf(left), INTEGERS.indexOf(right)));
    }
    if (FIT_A_DOUBLE.containsAll(both)) {
      return DataTypes.DoubleType;
    }
    if (LOCAL_DATES.containsAll(both)) {
      return DataTypes.TimestampNTZType;
    }
    if (left instanceof YearMonthIntervalType a && right instanceof YearMonthIntervalType b) {
      return new YearMonthIntervalType(
          (byte) Math.min(a.startField(), b.startField()),
          (byte) Math.max(a.endField(), b.endField()));
    }
    if (left instanceof DayTimeIntervalType a && right instanceof DayTimeIntervalType b) {
      return new DayTimeIntervalType(
          (byte) Math.min(a.startField(), b.startField()),
          (byte) Math.max(a.endField(), b.endField()));
    }
    if (left instanceof UserDefinedType<?> a && right instanceof UserDefinedType<?> b) {
      return a.userClass() != null && a.userClass().equals(b.userClass()) ? left : null;
    }
    return decimals(asDecimal(left), asDecimal(right));
  }

  private static @Nullable DataType decimals(@Nullable DecimalType a, @Nullable DecimalType b) {
    if (a == null || b == null) {
      return null;
    }
    int scale = Math.max(a.scale(), b.scale());
    int precision = scale + Math.max(a.precision() - a.scale(), b.precision() - b.scale());
    return precision <= DecimalType.MAX_PRECISION()
        ? DataTypes.createDecimalType(precision, scale)
        : null;
  }

  /**
   * An integer takes the digits that Spark asks for before it reads INT32 or INT64 as a decimal.
   */
  private static @Nullable DecimalType asDecimal(DataType type) {
    if (INTEGERS.contains(type)) {
      return DataTypes.createDecimalType(type.equals(DataTypes.LongType) ? 20 : 10, 0);
    }
    return type instanceof DecimalType decimal ? decimal : null;
  }
}
