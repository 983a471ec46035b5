package io.pqstream.spark.large;

import io.pqstream.spark.task.ScanMetric;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Some columns of a table. Its text appears in plans, and sources that are equal read the same. */
public interface ValueSource extends Serializable {
  /** Opens a reader in each task. */
  @FunctionalInterface
  interface Readers extends Serializable {
    ValueReader open();
  }

  /** Runs on the driver, as the fetch starts. */
  Readers prepare(SparkSession spark);

  /** Returns what its readers measure. */
  List<ScanMetric> metrics();
}
