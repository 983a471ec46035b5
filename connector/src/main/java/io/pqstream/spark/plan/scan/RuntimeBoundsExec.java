package io.pqstream.spark.plan.scan;

import io.pqstream.prune.Value;
import io.pqstream.prune.ValueSet;
import io.pqstream.spark.filter.CatalystValues;
import io.pqstream.spark.filter.ColumnBound;
import io.pqstream.spark.plan.scan.HintedScan.Target;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.UnaryExec;
import io.pqstream.spark.task.Narrowable;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** Hands the results of its subqueries to the scan below, just before that plans its tasks. */
public final class RuntimeBoundsExec extends UnaryExec {
  private static final long serialVersionUID = 1L;

  /**
   * Of more keys than this, only the least and the greatest count: sorting them would take long.
   */
  private static final int MOST_SORTED_KEYS = 100_000;

  private final Seq<Expression> sources;

  @SuppressWarnings("serial") // It is an unmodifiable list.
  private final List<Target> targets;

  /** Spark copies a node through this constructor. */
  public RuntimeBoundsExec(
      scala.collection.Seq<Expression> sources, List<Target> targets, SparkPlan child) {
    super(child);
    this.sources = ScalaCollections.immutable(sources);
    this.targets = targets;
  }

  @Override
  protected List<Object> fields() {
    return List.of(sources, targets, child);
  }

  @Override
  protected SparkPlan over(SparkPlan newChild) {
    return new RuntimeBoundsExec(sources, targets, newChild);
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    narrow();
    return child.execute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    narrow();
    return child.executeColumnar();
  }

  private void narrow() {
    // Comet may have put its conversion to Arrow above the scan.
    SparkPlan leaf = Nodes.leaves(child).get(0);
    Object reader =
        leaf instanceof FileSourceScanExec scan
            ? scan.relation().fileFormat()
            : leaf instanceof BatchScanExec batch ? batch.scan() : leaf;
    if (reader instanceof Narrowable scan) {
      List<Expression> results = ScalaCollections.toJava(sources);
      scan.narrow(
          IntStream.range(0, targets.size())
              .mapToObj(i -> bound(results.get(i), targets.get(i)))
              .toList());
    }
  }

  private static ColumnBound bound(Expression source, Target target) {
    if (source instanceof DynamicPruningExpression pruning
        && pruning.child() instanceof InSubqueryExec keys
        && keys.values().isDefined()) {
      List<Value> values =
          Stream.of(keys.values().get())
              .filter(Objects::nonNull)
              .map(key -> CatalystValues.toValue(key, keys.child().dataType()))
              .toList();
      return values.size() > MOST_SORTED_KEYS
          ? new ColumnBound(
              target.column(),
              ValueSet.between(Collections.min(values), Collections.max(values)),
              false)
          : ColumnBound.oneOf(target.column(), values);
    }
    Object last = source instanceof ScalarSubquery ? source.eval(InternalRow.empty()) : null;
    return last == null
        ? new ColumnBound(target.column(), ValueSet.ALL, true)
        : new ColumnBound(
            target.column(),
            ValueSet.upTo(CatalystValues.toValue(last, source.dataType()), target.descending()),
            target.nullsFirst());
  }
}
