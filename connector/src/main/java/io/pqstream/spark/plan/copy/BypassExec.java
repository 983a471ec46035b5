package io.pqstream.spark.plan.copy;

import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Partitions;
import io.pqstream.spark.write.Handover;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The lower end of a {@link Handover}: the scan's columns that Spark needs, and a number. */
public final class BypassExec extends HandoverExec {
  private static final long serialVersionUID = 1L;

  private final FileOrder order;

  /** Spark copies a node through this constructor. */
  public BypassExec(
      scala.collection.Seq<Attribute> columns,
      Handover handover,
      FileOrder order,
      SparkPlan child) {
    super(columns, handover, child);
    this.order = order;
  }

  @Override
  protected List<Object> fields() {
    return List.of(columns, handover, order, child);
  }

  @Override
  protected SparkPlan over(SparkPlan newChild) {
    return new BypassExec(columns, handover, order, newChild);
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("Spark turns this operator's batches into rows itself");
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    // A later rule, such as Comet's, may convert the scan's batches. Its copies would have nulls in
    // the columns that the scan has left in the file.
    RDD<ColumnarBatch> scan = Nodes.leaves(child).get(0).executeColumnar();
    order.applyTo(scan);
    return Partitions.map(scan, handover::below);
  }
}
