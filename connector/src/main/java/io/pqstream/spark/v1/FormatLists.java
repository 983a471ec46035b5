package io.pqstream.spark.v1;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;

/** Two of Spark's settings list by name the formats that have a feature. */
public final class FormatLists {
  private static final List<String> SETTINGS =
      List.of(
          "spark.sql.optimizer.nestedPredicatePushdown.supportedFileSources",
          "spark.sql.defaultColumn.allowedProviders");

  private static final Pattern SEPARATOR = Pattern.compile("[\\s,*]+");

  private FormatLists() {}

  /** Adds pqstream to each list that has {@code parquet}. */
  public static void join(SparkSession spark) {
    RuntimeConfig conf = spark.conf();
    for (String setting : SETTINGS) {
      List<String> formats = List.of(SEPARATOR.split(conf.get(setting).toLowerCase(Locale.ROOT)));
      if (formats.contains("parquet") && !formats.contains(PqStreamFileFormat.NAME)) {
        conf.set(setting, conf.get(setting) + "," + PqStreamFileFormat.NAME);
      }
    }
  }
}
