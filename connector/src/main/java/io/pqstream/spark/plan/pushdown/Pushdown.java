package io.pqstream.spark.plan.pushdown;

import io.pqstream.spark.plan.scan.HintedScan;
import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.plan.scan.ScanChain;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.Plans;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** Gives the scans of a plan their hints. Spark repeats it until nothing changes. */
public final class Pushdown extends Rule<LogicalPlan> {
  private final List<TableFormat> formats;

  public Pushdown(List<TableFormat> formats) {
    this.formats = formats;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // Spark optimizes a subquery on its own first, and may yet merge it with others or into a join.
    if (plan instanceof Subquery || plan.isStreaming()) {
      return plan;
    }
    ScannedTables tables = new ScannedTables(SparkSession.active(), formats);
    if (Plans.anywhere(plan, HintedScan.class::isInstance)
        || !Plans.anywhere(plan, node -> tables.of(node) != null)) {
      return plan;
    }
    LogicalPlan filtered = new ShuffledKeys(plan, tables).apply();
    // Outlines come before sizes, since a scan of them is small.
    LogicalPlan sized =
        new ScanSizes(tables)
            .apply(exactStructs(new OutlineValues(filtered, tables).apply(filtered), tables));
    LogicalPlan aimed =
        Plans.rewrite(
            sized,
            node -> {
              if (node instanceof Aggregate aggregate) {
                return Aggregates.push(aggregate, tables);
              }
              return node instanceof LocalLimit limit ? Limits.push(limit, tables) : node;
            });
    // The keys come last, since their subquery must equal the side of the join that it copies.
    return SQLConf.get().dynamicPartitionPruningEnabled()
        ? new JoinKeys(tables).push(aimed, Observed.atRoot())
        : aimed;
  }

  /** A scan that leaves a struct's large fields for later must still tell where it is null. */
  private static LogicalPlan exactStructs(LogicalPlan node, ScannedTables tables) {
    ScanChain chain = ScanChain.at(node, tables);
    if (chain == null) {
      return node.mapChildren(child -> exactStructs(child, tables));
    }
    return chain.table().takesHints()
            && chain.columnsRead().stream()
                .anyMatch(column -> column.dataType() instanceof StructType)
            && References.areMadeBy(chain)
        ? chain.with(chain.hints().withExactStructs()).plan()
        : node;
  }
}
