package io.pqstream.benchmarks.harness;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Starts the Spark that a suite measures in. */
public final class LocalSpark {
  private LocalSpark() {}

  /** Starts one with Spark's defaults, in which pqstream may not fall back to Spark's code. */
  public static SparkSession start(int cores, Map<String, String> settings) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[" + cores + "]")
            .appName("pqstream benchmarks")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.warehouse.dir", Settings.data().resolve("warehouse").toString())
            .config("spark.pqstream.fallback", "never");
    settings.forEach(builder::config);
    return builder.getOrCreate();
  }

  /** Stops the one that is running, if any is. */
  public static void stop() {
    if (SparkSession.getDefaultSession().isDefined()) {
      SparkSession.getDefaultSession().get().stop();
    }
  }
}
