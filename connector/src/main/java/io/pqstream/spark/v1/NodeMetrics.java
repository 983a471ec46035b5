package io.pqstream.spark.v1;

import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.task.ScanMetric;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;

/**
 * Puts the reader's metrics on the node of a V1 scan, where the SQL tab shows them. The node asks
 * its format for none, so they are added to its own once the plan is final.
 */
public final class NodeMetrics extends Rule<SparkPlan> {
  /**
   * A format is not told which node calls it. But each node has a schema object of its own, which
   * its copies keep, and which it passes to the format.
   */
  private static final Map<StructType, Map<ScanMetric, SQLMetric>> BY_SCHEMA =
      Collections.synchronizedMap(
          new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

  /** Returns the metrics of the node that asks for these columns, or none if it shows none. */
  static Map<ScanMetric, SQLMetric> of(StructType required) {
    return BY_SCHEMA.getOrDefault(required, Map.of());
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    for (SparkPlan leaf : Nodes.leaves(plan)) {
      if (leaf instanceof FileSourceScanExec scan
          && scan.relation().fileFormat() instanceof ParquetFileFormat format
          && format.shortName().equals(PqStreamFileFormat.NAME)) {
        addTo(scan);
      }
    }
    return plan;
  }

  private static void addTo(FileSourceScanExec scan) {
    SparkContext context = scan.relation().sparkSession().sparkContext();
    var all = scan.metrics();
    for (var metric :
        BY_SCHEMA.computeIfAbsent(scan.requiredSchema(), schema -> create(context)).entrySet()) {
      all = ScalaCollections.with(all, metric.getKey().key(), metric.getValue());
    }
    Nodes.setMetrics(scan, all);
  }

  private static Map<ScanMetric, SQLMetric> create(SparkContext context) {
    Map<ScanMetric, SQLMetric> metrics = new EnumMap<>(ScanMetric.class);
    for (ScanMetric metric : ScanMetric.values()) {
      metrics.put(metric, metric.forNode(context));
    }
    return metrics;
  }
}
