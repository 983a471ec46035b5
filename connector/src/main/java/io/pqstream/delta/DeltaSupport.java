package io.pqstream.delta;

import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.jspecify.annotations.Nullable;

/** Where the plug-in, the extension and {@code doctor} reach Delta, which may be absent. */
public final class DeltaSupport {
  private DeltaSupport() {}

  public static void inject(SparkSessionExtensions extensions) {}

  public static void configureWriter(SparkContext context) {}

  /** Returns the version of Delta on the class path, or null if there is none. */
  public static @Nullable String version() {
    return null;
  }

  /**
   * Returns why this session leaves Delta tables to their own reader, or null if it serves them.
   */
  public static @Nullable String whyNotServed(SparkSession spark) {
    return "not built yet";
  }
}
