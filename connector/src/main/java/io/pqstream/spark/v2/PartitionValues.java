package io.pqstream.spark.v2;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** Turns the values that Spark's public API hands out into those that its rows hold. */
final class PartitionValues {
  private PartitionValues() {}

  /**
   * A {@link Timestamp} is converted rightly only from 1900 on, where calendars and zones agree.
   */
  static Object internal(Object value) {
    if (value instanceof String text) {
      return UTF8String.fromString(text);
    } else if (value instanceof BigDecimal number) {
      return Decimal.apply(number);
    } else if (value instanceof Date date) {
      return internal(date.toLocalDate());
    } else if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    } else if (value instanceof Timestamp timestamp) {
      return internal(timestamp.toInstant());
    } else if (value instanceof LocalDateTime local) {
      return internal(local.toInstant(ZoneOffset.UTC));
    } else if (value instanceof Instant instant) {
      return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1_000;
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay();
    } else if (value instanceof Duration duration) {
      return internal(Instant.EPOCH.plus(duration));
    } else if (value instanceof Period period) {
      return Math.toIntExact(period.toTotalMonths());
    }
    return value;
  }
}
