package io.pqstream.spark.plan.compute;

import io.pqstream.spark.shim.Partitions;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.task.RunningTask;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/**
 * Stands for a partial aggregate with the filters and projections below it, and gives the same
 * rows.
 */
public final class ScanAggregateExec extends ComputeExec {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // It is a List.
  private final Seq<Expression> keys;

  @SuppressWarnings("serial")
  private final Seq<Expression> calls;

  private final long budget;

  /**
   * Spark copies a node through this constructor.
   *
   * @param budget the most bytes of groups that a task holds, or zero for half of its share
   */
  public ScanAggregateExec(
      scala.collection.Seq<Expression> conditions,
      scala.collection.Seq<Expression> keys,
      scala.collection.Seq<Expression> calls,
      scala.collection.Seq<Attribute> results,
      Long budget,
      SparkPlan child) {
    super(conditions, results, child);
    this.keys = ScalaCollections.immutable(keys);
    this.calls = ScalaCollections.immutable(calls);
    this.budget = budget;
  }

  @Override
  protected List<Object> fields() {
    return List.of(conditions, keys, calls, results, budget, child);
  }

  @Override
  protected SparkPlan over(SparkPlan newChild) {
    return new ScanAggregateExec(conditions, keys, calls, results, budget, newChild);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return ScalaCollections.toScala(List.of());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Expression> filter = bind(conditions);
    List<Expression> grouping = bind(keys);
    List<AggregateExpression> functions =
        bind(calls).stream().map(AggregateExpression.class::cast).toList();
    // Handing a table on early would round a sum of doubles elsewhere than Spark does.
    long limit =
        functions.stream().anyMatch(call -> Buffers.rounds(call.aggregateFunction()))
            ? Long.MAX_VALUE
            : budget;
    SQLMetric rows = rowCount();
    return Partitions.map(
        batches(),
        input ->
            new PartialRows(
                input,
                () -> new GroupTable(filter, grouping, functions),
                limit > 0 ? limit : RunningTask.memoryShare() / 2,
                rows));
  }
}
