package io.pqstream.spark.plan.parquet;

import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.jspecify.annotations.Nullable;

/** Has a library's scan give batches, where the library chose rows for the sake of its reader. */
public final class AskForBatches extends Rule<SparkPlan> {
  /** A kind of table that has such scans. */
  public interface Format extends TableFormat {
    /** Returns a scan with the same partitions and rows, or null to keep this one. */
    @Nullable Scan inBatches(Scan rows);
  }

  private final SparkSession spark;
  private final List<TableFormat> formats;

  public AskForBatches(SparkSession spark, List<TableFormat> formats) {
    this.spark = spark;
    this.formats = formats;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(
        Plans.total(
            node ->
                node instanceof BatchScanExec scan && !scan.supportsColumnar() ? ask(scan) : node));
  }

  private SparkPlan ask(BatchScanExec scan) {
    for (TableFormat format : formats) {
      if (format instanceof Format library) {
        ScannedTable table = new ScannedTables(spark, List.of(library)).of(scan);
        Scan batches =
            table != null && Fallback.forcedBy(table.settings()) == null
                ? library.inBatches(scan.scan())
                : null;
        if (batches != null) {
          return Nodes.withScan(scan, batches);
        }
      }
    }
    return scan;
  }
}
