package io.pqstream.delta;

import io.pqstream.delta.shim.DeltaLibrary;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.RuleSlot;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Where the plug-in, the extension and {@code doctor} reach Delta, which may be absent. */
public final class DeltaSupport {
  private DeltaSupport() {}

  /** Returns what shows Delta's tables to the rules. */
  public static TableFormat tables() {
    return new DeltaTables();
  }

  /** Returns the version of Delta on the class path, or null if there is none. */
  public static @Nullable String version() {
    return DeltaLibrary.ofThread().version();
  }

  /**
   * Returns why this session leaves Delta tables to their own reader, or null if it serves them.
   */
  public static @Nullable String whyNotServed(SparkSession spark) {
    String reason = ReplaceDeltaReader.whyNotServed(DeltaLibrary.ofThread());
    if (reason != null) {
      return reason;
    }
    if (!PqStreamOptions.isOn(Setting.DELTA, spark, Map.of())) {
      return Setting.DELTA.sessionName() + " is false";
    }
    return RuleSlot.columnarRules(spark).stream().anyMatch(ReplaceDeltaReader.class::isInstance)
        ? null
        : "the session was started without pqstream's plug-in or extension";
  }
}
