package io.pqstream.spark.task;

import io.pqstream.format.Footer;
import io.pqstream.read.bind.SchemaMismatchException;
import io.pqstream.read.type.FieldMatching;
import io.pqstream.read.type.TimeRules;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.RebaseMode;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.Calendars;
import io.pqstream.spark.shim.SchemaErrors;
import io.pqstream.spark.types.SparkTimeRules;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The settings that decide what a file's values mean, taken on the driver and sent to tasks. */
public final class FileSemantics implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FieldMatching matching;
  private final RebaseMode datetimes;
  private final RebaseMode int96;
  private final @Nullable ZoneId impalaZone;

  private FileSemantics(PqStreamOptions settings) {
    matching =
        new FieldMatching(
            settings.flag(Setting.CASE_SENSITIVE),
            settings.flag(Setting.MATCH_FIELD_IDS),
            settings.flag(Setting.IGNORE_MISSING_FIELD_IDS),
            settings.flag(Setting.NULL_STRUCT_IF_FIELDS_MISSING));
    datetimes = settings.get(Setting.DATETIME_REBASE, RebaseMode.class);
    int96 = settings.get(Setting.INT96_REBASE, RebaseMode.class);
    impalaZone =
        settings.flag(Setting.INT96_CONVERSION)
            ? Calendars.zone(settings.get(Setting.TIME_ZONE, String.class))
            : null;
  }

  /**
   * Takes the settings of a session, and the options that override them.
   *
   * @throws IllegalArgumentException if an option has a value that Spark does not accept
   */
  public static FileSemantics of(SparkSession spark, Map<String, String> options) {
    return new FileSemantics(PqStreamOptions.of(spark, options));
  }

  public FieldMatching matching() {
    return matching;
  }

  /** Returns the rules for a file, from what its footer says of its writer. */
  public TimeRules timeRules(Footer footer) {

    return new SparkTimeRules(
        datetimes.forFile(footer, "3.0.0", "org.apache.spark.legacyDateTime"),
        int96.forFile(footer, "3.1.0", "org.apache.spark.legacyINT96"),
        Objects.requireNonNullElseGet(
            footer.keyValue("org.apache.spark.timeZone"), FileSemantics::defaultZone),
        footer.writer().mayStoreLocalInt96() ? impalaZone : null);
  }

  /**
   * Matches the columns that Spark requires with those of a file.
   *
   * @throws SchemaMismatchException if a column cannot be read as its required type
   * @throws io.pqstream.format.UnsupportedFileException if only Spark's reader can read one
   */
  public FileColumns bind(Footer footer, StructType required) {
    return new FileColumns(footer, required, matching, timeRules(footer));
  }

  /**
   * Throws the error that Spark's reader gives for a mismatch. That is a checked {@code
   * SparkException}, so the result only lets a caller write {@code throw}.
   */
  public RuntimeException translate(SchemaMismatchException mismatch, String path) {
    return SchemaErrors.mismatch(path, mismatch);
  }

  private static String defaultZone() {
    return TimeZone.getDefault().getID();
  }
}
