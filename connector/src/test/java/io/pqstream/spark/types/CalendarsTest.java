package io.pqstream.spark.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.schema.ExampleFile;
import io.pqstream.spark.schema.Parity;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("everySpark")
class CalendarsTest {
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  @TempDir Path folder;

  @Test
  void changesValuesWhereSparkDoes() {
    assertThat(SparkTimeRules.FIRST_GREGORIAN_DAY).isEqualTo(RebaseDateTime.lastSwitchJulianDay());
    assertThat(SparkTimeRules.FIRST_AGREED_MICROS).isEqualTo(RebaseDateTime.lastSwitchJulianTs());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "version=2.4.8",
        "version=3.0.3 timeZone=Asia/Kolkata",
        "version=3.5.1",
        "version=3.5.1 legacyDateTime= timeZone=America/Los_Angeles",
        "version=3.5.1 legacyINT96= timeZone=Europe/Amsterdam"
      })
  void letsTheFooterOverrideTheMode(String keys) throws IOException {
    ExampleFile file = ancient().dictionary(keys.contains("legacy"));
    for (String pair : keys.split(" ", -1)) {
      file.key("org.apache.spark." + pair.split("=", -1)[0], pair.split("=", -1)[1]);
    }
    modes(Parity.of(file.write(folder.resolve("f"))), "EXCEPTION", "EXCEPTION").assertSame();
  }

  @Test
  void followsTheModesForOtherWriters() throws IOException {
    Parity read = Parity.of(ancient().write(folder.resolve("f")));
    modes(read, "LEGACY", "CORRECTED").assertSame();
    read.assertSameUnder(
        Map.of(
            "spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED",
            "spark.sql.parquet.int96RebaseModeInRead", "LEGACY"));
    modes(read, "LEGACY", "LEGACY").where("day = date'1001-01-01'").assertSame();
  }

  @Test
  void refusesAmbiguousValuesWithSparksError() throws IOException {
    Parity read = modes(Parity.of(ancient().write(folder.resolve("f"))), "EXCEPTION", "EXCEPTION");
    read.select("day").assertBothRefuse("READ_ANCIENT_DATETIME");
    read.select("millis").assertRefused("SparkUpgradeException", "datetimeRebaseMode");
    read.select("int96").assertRefused("SparkUpgradeException", "int96RebaseMode");
    read.select("local").assertSame();
    read.option("datetimeRebaseMode", "julian").assertRefused("EXCEPTION, LEGACY or CORRECTED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"impala version 2.6.0", "parquet-mr version 1.13.1 (build 0)"})
  void convertsTheLocalTimesOfImpalaOnly(String writer) throws IOException {
    Path file = ancient().write(folder.resolve("f"));
    ExampleFile.editFooter(file, footer -> footer.setCreated_by(writer));
    SharedSpark.withSettings(
        Map.of(
            "spark.sql.parquet.int96TimestampConversion", "true",
            "spark.sql.session.timeZone", "America/Los_Angeles"),
        () -> modes(Parity.of(file), "CORRECTED", "LEGACY").assertSame());
  }

  private static Parity modes(Parity read, String datetimes, String int96) {
    return read.option("datetimeRebaseMode", datetimes).option("int96RebaseMode", int96);
  }

  /** Has days on both sides of 1582 and 1900, and 02:30 on a day when summer time skips it. */
  private static ExampleFile ancient() {
    ExampleFile file =
        new ExampleFile(
            """
            required int32 day (DATE); required int64 millis (TIMESTAMP(MILLIS,true));
            required int64 micros (TIMESTAMP(MICROS,true)); required int96 int96;
            required int64 local (TIMESTAMP(MICROS,false));
            optional group days (LIST) { repeated int32 element (DATE); }
            """);
    long nanos = TimeUnit.MINUTES.toNanos(150) + 1_001_001;
    for (int day : List.of(-719_000, -353_914, -141_428, -141_427, -25_568, -25_567, 0, 18_329)) {
      long micros = TimeUnit.DAYS.toMicros(day) + nanos / 1000;
      NanoTime int96 = new NanoTime(JULIAN_DAY_OF_EPOCH + day, nanos);
      for (int copy = 0; copy < 4; copy++) {
        file.row(day, micros / 1000, micros, int96, micros, List.of(List.of(day)));
      }
    }
    return file;
  }
}
