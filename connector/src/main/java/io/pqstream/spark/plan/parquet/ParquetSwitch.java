package io.pqstream.spark.plan.parquet;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.RuleSlot;
import io.pqstream.spark.shim.SparkInternal;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Tells whether pqstream reads, writes and infers what a session calls {@code parquet}. */
public final class ParquetSwitch {
  private ParquetSwitch() {}

  /** Tells whether a session has the rules, by an extension or by {@code enable}. */
  public static boolean isIn(SparkSession spark) {
    return RuleSlot.ofOptimizer(spark).anyMatch(ReplaceParquet.class::isInstance);
  }

  public static boolean isOn(SparkSession spark, Map<String, String> options) {
    return isOn(PqStreamOptions.ownSettings(spark), options);
  }

  static boolean isOn(Map<String, String> session, Map<String, String> options) {
    return PqStreamOptions.isOn(Setting.REPLACE_PARQUET, session, options)
        && SparkInternal.FILE_FORMAT.isLinked();
  }

  /** Other subclasses, such as Delta's with its deletion vectors, are more than plain Parquet. */
  public static boolean isPlainParquet(FileFormat format) {
    return format.getClass() == ParquetFileFormat.class || format instanceof InferringParquetFormat;
  }
}
