package io.pqstream.spark.plan.scan;

import io.pqstream.spark.v1.StreamingFormat;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.jspecify.annotations.Nullable;

/** A kind of table whose library plans its own scans. */
public interface TableFormat {
  /** Adds the rules by which pqstream takes over such tables from their library. */
  void inject(SparkSessionExtensions extensions);

  /** Returns null unless the leaf scans such a table, and pqstream serves it. */
  @Nullable ScannedTable find(SparkSession spark, LogicalPlan leaf);

  /**
   * Returns the columns that the library looks at as it writes rows to a table, or null unless it
   * is such a table and pqstream's writer may get each row at once.
   */
  default @Nullable Set<String> inspectedOnWrite(
      SparkSession spark, org.apache.spark.sql.connector.catalog.Table table) {
    return null;
  }

  /** Returns what replaces the library's format in a planned scan, or null for another format. */
  default @Nullable StreamingFormat streaming(FileFormat planned) {
    return null;
  }
}
