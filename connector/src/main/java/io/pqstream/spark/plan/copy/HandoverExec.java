package io.pqstream.spark.plan.copy;

import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.UnaryExec;
import io.pqstream.spark.write.Handover;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** One end of a {@link Handover}, which gives other columns than its child. */
abstract class HandoverExec extends UnaryExec {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // It is a List.
  final Seq<Attribute> columns;

  final Handover handover;

  HandoverExec(scala.collection.Seq<Attribute> columns, Handover handover, SparkPlan child) {
    super(child);
    this.columns = ScalaCollections.immutable(columns);
    this.handover = handover;
  }

  @Override
  public Seq<Attribute> output() {
    return columns;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }
}
