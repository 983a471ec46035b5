package io.pqstream.spark.shim;

import java.time.ZoneId;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;

/** Spark's conversion from the Julian calendar, which rests on tables that ship with it. */
public final class Calendars {
  private Calendars() {}

  /** Returns the Gregorian day that has the year, month and day of a Julian one. */
  public static int gregorianDay(int julian) {
    SparkInternal.CALENDARS.require();
    return RebaseDateTime.rebaseJulianToGregorianDays(julian);
  }

  /** Returns the instant that shows the same date and time in {@code zone} as a Julian one. */
  public static long gregorianMicros(String zone, long julian) {
    SparkInternal.CALENDARS.require();
    return RebaseDateTime.rebaseJulianToGregorianMicros(zone, julian);
  }

  /** Returns Spark's error for an ancient value in "Parquet" or in "Parquet INT96". */
  public static RuntimeException ambiguous(String format) {
    SparkInternal.CALENDARS.require();
    return DataSourceUtils.newRebaseExceptionInRead(format);
  }

  /** Parses a session's time zone, for which Spark accepts more spellings than the JDK. */
  public static ZoneId zone(String id) {
    return SparkInternal.CALENDARS.isLinked()
        ? DateTimeUtils.getZoneId(id)
        : ZoneId.of(id, ZoneId.SHORT_IDS);
  }
}
