package io.pqstream.spark.plan.copy;

import io.pqstream.spark.shim.Partitions;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.write.Handover;
import io.pqstream.spark.write.TaskCopies;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/** The upper end of a {@link Handover}, which stands directly below the write. */
public final class ScanToWriterExec extends HandoverExec {
  private static final long serialVersionUID = 1L;

  private @Nullable SQLMetric copied;

  /** Spark copies a node through this constructor. */
  public ScanToWriterExec(
      scala.collection.Seq<Attribute> columns, Handover handover, SparkPlan child) {
    super(columns, handover, child);
  }

  @Override
  protected List<Object> fields() {
    return List.of(columns, handover, child);
  }

  @Override
  protected SparkPlan over(SparkPlan newChild) {
    return new ScanToWriterExec(columns, handover, newChild);
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return ScalaCollections.toScala(Map.of(TaskCopies.METRIC, copied()));
  }

  private synchronized SQLMetric copied() {
    if (copied == null) {
      copied = TaskCopies.newMetric(sparkContext());
    }
    return copied;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Handover shared = handover;
    SQLMetric metric = copied();
    return Partitions.map(child.execute(), rows -> shared.above(rows, metric));
  }
}
