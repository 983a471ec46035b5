package io.pqstream.spark.extension;

import java.util.List;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;

/** Two of Spark's settings list by name the formats that have a feature. */
final class FormatLists {
  private static final List<String> SETTINGS =
      List.of(
          "spark.sql.optimizer.nestedPredicatePushdown.supportedFileSources",
          "spark.sql.defaultColumn.allowedProviders");

  private FormatLists() {}

  /** Adds pqstream to each list in the active session, unless the user has set that list. */
  static void joinParquet() {
    scala.Option<SparkSession> active = SparkSession.getActiveSession();
    if (active.isDefined()) {
      RuntimeConfig conf = active.get().conf();
      for (String setting : SETTINGS) {
        if (conf.get(setting, (String) null) == null) {
          conf.set(setting, conf.get(setting) + "," + PqStreamProvider.NAME);
        }
      }
    }
  }
}
