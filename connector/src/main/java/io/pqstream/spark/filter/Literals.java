package io.pqstream.spark.filter;

import io.pqstream.prune.Value;
import io.pqstream.read.type.ColumnType;
import io.pqstream.spark.types.ReaderTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/**
 * Recovers from a filter's Java object the value that Spark compares: days, microseconds, an
 * unscaled decimal, UTF-8 bytes and so on. Where Spark's conversion to that object may have lost
 * something, there is no value, and the filter proves nothing.
 */
final class Literals {
  /** Spark moves older java.sql values to another calendar and other zone rules, with losses. */
  private static final long FIRST_EXACT_MILLIS =
      Instant.parse("1900-01-03T00:00:00Z").toEpochMilli();

  private static final BigInteger MICROS_PER_SECOND = BigInteger.valueOf(1_000_000);
  private static final char REPLACEMENT_CHARACTER = 0xFFFD;

  private Literals() {}

  static @Nullable Value valueOf(Object literal, DataType type) {
    if (literal instanceof String text) {
      return isExactText(text, type)
          ? new Value.Bytes(text.getBytes(StandardCharsets.UTF_8))
          : null;
    }
    if (literal instanceof byte[] bytes) {
      return type instanceof BinaryType ? new Value.Bytes(bytes) : null;
    }
    if (literal instanceof Boolean flag) {
      return type instanceof BooleanType ? Value.of(flag ? 1 : 0) : null;
    }
    return literal instanceof Number number ? number(number, type) : time(literal, type);
  }

  /** Collated strings do not compare as bytes, and invalid UTF-8 reaches a filter replaced. */
  static boolean isExactText(String text, DataType type) {
    return DataTypes.StringType.equals(type) && text.indexOf(REPLACEMENT_CHARACTER) < 0;
  }

  static boolean isFloating(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  private static @Nullable Value number(Number number, DataType type) {
    if (number instanceof BigDecimal decimal) {
      return type instanceof DecimalType column && decimal.scale() <= column.scale()
          ? new Value.Whole(decimal.setScale(column.scale()).unscaledValue())
          : null;
    }
    if (number instanceof Float || number instanceof Double) {
      return isFloating(type) ? Value.ofFloating(number.doubleValue()) : null;
    }
    boolean integer =
        number instanceof Byte
            || number instanceof Short
            || number instanceof Integer
            || number instanceof Long;
    boolean integerColumn =
        type instanceof ByteType
            || type instanceof ShortType
            || type instanceof IntegerType
            || type instanceof LongType;
    return integer && integerColumn ? Value.of(number.longValue()) : null;
  }

  private static @Nullable Value time(Object literal, DataType type) {
    if (type instanceof DateType) {
      LocalDate day = literal instanceof Date date ? exactDay(date) : null;
      if (literal instanceof LocalDate local) {
        day = local;
      }
      return day == null ? null : Value.of(day.toEpochDay());
    }
    if (type instanceof TimestampType && literal instanceof Timestamp timestamp) {
      return timestamp.getTime() < FIRST_EXACT_MILLIS ? null : micros(timestamp.toInstant());
    }
    if (type instanceof TimestampType && literal instanceof Instant instant) {
      return micros(instant);
    }
    if (type instanceof TimestampNTZType && literal instanceof LocalDateTime local) {
      return micros(local.toInstant(ZoneOffset.UTC));
    }
    if (type instanceof DayTimeIntervalType && literal instanceof Duration duration) {
      return micros(duration.toSeconds(), duration.toNanosPart());
    }
    if (type instanceof YearMonthIntervalType && literal instanceof Period period) {
      return Value.of(period.toTotalMonths());
    }
    return literal instanceof LocalTime time && ReaderTypes.of(type) instanceof ColumnType.TimeOfDay
        ? Value.of(time.toNanoOfDay())
        : null;
  }

  /**
   * A java.sql.Date is midnight in the zone of the JVM that made it. It names no certain day if it
   * is not midnight here, or if this zone skipped the day before, which then came out the same.
   */
  private static @Nullable LocalDate exactDay(Date date) {
    if (date.getTime() < FIRST_EXACT_MILLIS) {
      return null;
    }
    LocalDate day = date.toLocalDate();
    boolean exact =
        Date.valueOf(day).getTime() == date.getTime()
            && Date.valueOf(day.minusDays(1)).getTime() != date.getTime();
    return exact ? day : null;
  }

  private static @Nullable Value micros(Instant instant) {
    return micros(instant.getEpochSecond(), instant.getNano());
  }

  private static @Nullable Value micros(long seconds, int nanos) {
    BigInteger whole = BigInteger.valueOf(seconds).multiply(MICROS_PER_SECOND);
    return nanos % 1000 == 0 ? new Value.Whole(whole.add(BigInteger.valueOf(nanos / 1000))) : null;
  }
}
