package io.pqstream.spark.plan.compute;

import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.shim.UnaryExec;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** An operator on the batches of a scan. */
abstract class ComputeExec extends UnaryExec {
  private static final long serialVersionUID = 1L;
  private static final String ROWS = "numOutputRows";

  @SuppressWarnings("serial") // It is a List.
  final Seq<Expression> conditions;

  @SuppressWarnings("serial")
  final Seq<Attribute> results;

  private @Nullable SQLMetric rowCount;

  ComputeExec(
      scala.collection.Seq<Expression> conditions,
      scala.collection.Seq<Attribute> results,
      SparkPlan child) {
    super(child);
    this.conditions = ScalaCollections.immutable(conditions);
    this.results = ScalaCollections.immutable(results);
  }

  @Override
  public Seq<Attribute> output() {
    return results;
  }

  @Override
  public AttributeSet producedAttributes() {
    List<Attribute> made = ScalaCollections.toJava(results);
    made.removeIf(child.outputSet()::contains);
    return Terms.setOf(made);
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return ScalaCollections.toScala(Map.of(ROWS, rowCount()));
  }

  final synchronized SQLMetric rowCount() {
    if (rowCount == null) {
      rowCount = SQLMetrics.createMetric(sparkContext(), "number of output rows");
    }
    return rowCount;
  }

  /**
   * Returns the scan's batches. A plan that Spark prepares again gets a conversion to rows above
   * it.
   */
  final RDD<ColumnarBatch> batches() {
    SparkPlan input = child;
    while (!input.supportsColumnar()) {
      input = Nodes.children(input).get(0);
    }
    return input.executeColumnar();
  }

  /**
   * Returns expressions that tasks can evaluate on the scan's rows. The subqueries have run by now.
   */
  final List<Expression> bind(scala.collection.Seq<Expression> expressions) {
    List<Attribute> input = Nodes.output(child);
    UnaryOperator<Expression> settle =
        part ->
            part instanceof org.apache.spark.sql.execution.ScalarSubquery
                ? new Literal(part.eval(InternalRow.empty()), part.dataType())
                : part;
    return ScalaCollections.toJava(expressions).stream()
        .map(each -> Terms.bind(each.transformUp(Plans.total(settle)), input))
        .toList();
  }
}
