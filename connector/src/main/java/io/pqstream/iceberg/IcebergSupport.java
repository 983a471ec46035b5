package io.pqstream.iceberg;

import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Where the plug-in and {@code doctor} reach Iceberg, which may be absent. */
public final class IcebergSupport {
  private IcebergSupport() {}

  /** Called at the start of every task. */
  public static void install() {}

  /** Returns the version of Iceberg on the class path, or null if there is none. */
  public static @Nullable String version() {
    return null;
  }

  /**
   * Returns why this session leaves Iceberg tables to their own reader, or null if it serves them.
   */
  public static @Nullable String whyNotServed(SparkSession spark) {
    return "not built yet";
  }
}
