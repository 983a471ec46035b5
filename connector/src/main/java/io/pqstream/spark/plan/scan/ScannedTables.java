package io.pqstream.spark.plan.scan;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.Nodes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/** Finds the tables of one plan. It looks at each leaf once. */
public final class ScannedTables {
  private final SparkSession spark;
  private final List<TableFormat> formats;
  private final IdentityHashMap<LogicalPlan, Optional<ScannedTable>> known =
      new IdentityHashMap<>();

  public ScannedTables(SparkSession spark, List<TableFormat> formats) {
    this.spark = spark;
    this.formats = formats;
  }

  /** Returns null for any node but a leaf that pqstream will read. */
  public @Nullable ScannedTable of(LogicalPlan node) {
    return node instanceof LeafNode && !node.isStreaming()
        ? known.computeIfAbsent(node, leaf -> Optional.ofNullable(find(leaf))).orElse(null)
        : null;
  }

  /** Returns null for any node but a planned scan that pqstream will read. */
  public @Nullable ScannedTable of(SparkPlan scan) {
    if (!(scan instanceof FileSourceScanExec || scan instanceof BatchScanExec)
        || scan.logicalLink().isEmpty()) {
      return null;
    }
    LogicalPlan leaf = scan.logicalLink().get();
    while (Nodes.children(leaf).size() == 1) {
      leaf = Nodes.children(leaf).get(0);
    }
    return of(leaf);
  }

  /**
   * Returns null for any node but a write for which {@link TableFormat#inspectedOnWrite} is not.
   */
  public @Nullable Set<String> inspectedBy(LogicalPlan node) {
    return node instanceof V2WriteCommand write
            && write.table() instanceof DataSourceV2Relation target
        ? formats.stream()
            .map(format -> format.inspectedOnWrite(spark, target.table()))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null)
        : null;
  }

  /** Returns the size of the largest table that a plan scans, or zero. */
  public long largestIn(LogicalPlan plan) {
    return Nodes.leaves(plan).stream()
        .map(this::of)
        .filter(Objects::nonNull)
        .mapToLong(ScannedTable::bytes)
        .max()
        .orElse(0);
  }

  /** Returns one of the session's switches. */
  public boolean isOn(Setting setting) {
    return PqStreamOptions.isOn(setting, spark, Map.of());
  }

  private @Nullable ScannedTable find(LogicalPlan leaf) {
    ScannedTable table = ScannedFiles.ofFolder(spark, leaf);
    for (int i = 0; table == null && i < formats.size(); i++) {
      table = formats.get(i).find(spark, leaf);
    }
    return table;
  }
}
