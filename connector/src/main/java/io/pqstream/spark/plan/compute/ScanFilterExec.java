package io.pqstream.spark.plan.compute;

import io.pqstream.spark.shim.Partitions;
import io.pqstream.spark.shim.ScalaCollections;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Seq;

/**
 * Stands for a filter on a scan and the projection above it. It gives batches of the rows that
 * pass.
 */
public final class ScanFilterExec extends ComputeExec {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // It is a List.
  private final Seq<Expression> values;

  /**
   * Spark copies a node through this constructor.
   *
   * @param values for each result, a column of the scan or what {@link Projected} computes
   */
  public ScanFilterExec(
      scala.collection.Seq<Expression> conditions,
      scala.collection.Seq<Expression> values,
      scala.collection.Seq<Attribute> results,
      SparkPlan child) {
    super(conditions, results, child);
    this.values = ScalaCollections.immutable(values);
  }

  @Override
  protected List<Object> fields() {
    return List.of(conditions, values, results, child);
  }

  @Override
  protected SparkPlan over(SparkPlan newChild) {
    return new ScanFilterExec(conditions, values, results, newChild);
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return new ColumnarToRowExec(this).execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<Expression> filter = bind(conditions);
    List<Expression> columns = bind(values);
    SQLMetric rows = rowCount();
    return Partitions.map(
        batches(), batches -> new FilteredBatches(batches, filter, columns, rows));
  }
}
