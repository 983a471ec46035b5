package io.pqstream.spark.conf;

import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/** Spark's own Parquet settings, as a session and the options of one read give them. */
public final class SparkSettings {
  private final SparkSession spark;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public SparkSettings(SparkSession spark, Map<String, String> options) {
    this.spark = spark;
    this.options.putAll(options);
  }

  /** Tells whether the running Spark is at least the given version. */
  public boolean since(int major, int minor) {
    String[] parts = spark.version().split("\\D+", -1);
    int running = Integer.parseInt(parts[0]);
    return running != major ? running > major : Integer.parseInt(parts[1]) >= minor;
  }

  /**
   * Returns a boolean setting, or {@code otherwise} in a Spark that does not define it. A value set
   * there has no effect on Spark's reader, and so has none here.
   */
  public boolean flag(String setting, boolean otherwise) {
    return spark.conf().isModifiable(setting)
        ? parse(setting, text(setting, String.valueOf(otherwise)))
        : otherwise;
  }

  /** Returns a boolean option, which overrides a setting that is off by default. */
  public boolean flag(String option, String setting) {
    String value = options.get(option);
    return value == null ? flag(setting, false) : parse(option, value);
  }

  public String text(String setting, String otherwise) {
    Option<String> value = spark.conf().getOption(setting);
    return value.isDefined() ? value.get() : otherwise;
  }

  public RebaseMode rebaseMode(String option, String setting) {
    String value = options.get(option);
    return value == null
        ? RebaseMode.parse(setting, text(setting, RebaseMode.CORRECTED.name()))
        : RebaseMode.parse(option, value);
  }

  private static boolean parse(String name, String value) {
    if (value.trim().equalsIgnoreCase("true")) {
      return true;
    }
    if (value.trim().equalsIgnoreCase("false")) {
      return false;
    }
    throw new IllegalArgumentException(name + " must be true or false, but is '" + value + "'");
  }
}
