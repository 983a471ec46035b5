package io.pqstream.iceberg;

import io.pqstream.iceberg.fetch.IcebergTable;
import io.pqstream.iceberg.shim.IcebergLibrary;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.parquet.AskForBatches;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.TableFormat;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Scan;
import org.jspecify.annotations.Nullable;

/** Where the plug-in and {@code doctor} reach Iceberg, which may be absent. */
public final class IcebergSupport {
  private IcebergSupport() {}

  /** Puts pqstream before Iceberg's own Parquet code in this JVM, unless it is there already. */
  public static void install() {
    if (isKnown()) {
      StreamingModel.install();
    }
  }

  /** Tells whether the files that the running task opens come to pqstream. */
  static boolean servesThisTask() {
    return isKnown() && StreamingModel.servesThisTask();
  }

  private static boolean isKnown() {
    return IcebergLibrary.isPresent() && IcebergLibrary.whyUnknown() == null;
  }

  /** Returns what shows Iceberg's tables to the rules. */
  public static TableFormat tables() {
    return new AskForBatches.Format() {
      /** Has each session say when it leaves a table to an Iceberg that pqstream does not know. */
      @Override
      public void inject(SparkSessionExtensions extensions) {
        extensions.injectCheckRule(UnknownLibraryCheck::new);
      }

      @Override
      public @Nullable ScannedTable find(SparkSession spark, LogicalPlan leaf) {
        ScannedTable table = isKnown() ? IcebergTable.of(spark, leaf) : null;
        return table != null && whyNotServed(spark) == null ? table : null;
      }

      @Override
      public @Nullable Scan inBatches(Scan rows) {
        return isKnown() ? BatchedScan.of(rows) : null;
      }

      @Override
      public @Nullable Set<String> inspectedOnWrite(
          SparkSession spark, org.apache.spark.sql.connector.catalog.Table table) {
        return isKnown() && whyNotServed(spark) == null
            ? IcebergTable.partitionSources(table)
            : null;
      }
    };
  }

  /** Returns the version of Iceberg on the class path, or null if there is none. */
  public static @Nullable String version() {
    return IcebergLibrary.version();
  }

  /**
   * Returns why this session leaves Iceberg tables to their own reader, or null if it serves them.
   */
  public static @Nullable String whyNotServed(SparkSession spark) {
    if (!PqStreamOptions.isOn(Setting.ICEBERG, spark, Map.of())) {
      return Setting.ICEBERG.sessionName() + " is false";
    }
    if (!hasPlugin(spark)) {
      return "spark.plugins does not name io.pqstream.spark.PqStreamPlugin";
    }
    return IcebergLibrary.whyUnknown();
  }

  static boolean hasPlugin(SparkSession spark) {
    return spark.sparkContext().getConf().get("spark.plugins", "").contains("PqStreamPlugin");
  }
}
