package io.pqstream.spark.shim;

import org.apache.spark.sql.catalyst.optimizer.CollapseProject$;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning$;
import org.apache.spark.sql.catalyst.optimizer.EliminateSorts$;
import org.apache.spark.sql.catalyst.optimizer.RemoveNoopOperators$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.V1Writes$;
import org.apache.spark.sql.execution.datasources.v2.V2Writes$;

/** Rules of Spark's optimizer that pqstream's run out of their turn. */
public final class SparkRules {
  private static final int MOST_ROUNDS = 8;

  private SparkRules() {}

  /** Returns a plan with the sort that Spark will add for a partitioned or bucketed write. */
  public static LogicalPlan withSortsOfWrite(LogicalPlan plan) {
    return plan instanceof V1WriteCommand
        ? EliminateSorts$.MODULE$.apply(V1Writes$.MODULE$.apply(plan))
        : plan;
  }

  /** Returns a write to a V2 table with the shuffle and the sort that the table asks for. */
  public static LogicalPlan withLayoutOfTable(LogicalPlan write) {
    return V2Writes$.MODULE$.apply(write);
  }

  /** Removes each column from the plan below its last use. */
  public static LogicalPlan pruneColumns(LogicalPlan plan) {
    LogicalPlan pruned = plan;
    for (int round = 0; round < MOST_ROUNDS; round++) {
      LogicalPlan before = pruned;
      pruned =
          RemoveNoopOperators$.MODULE$.apply(
              CollapseProject$.MODULE$.apply(ColumnPruning$.MODULE$.apply(pruned)));
      if (pruned.fastEquals(before)) {
        break;
      }
    }
    return pruned;
  }
}
