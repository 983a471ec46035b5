package io.pqstream.spark.plan.compute;

import io.pqstream.compute.Rows;
import io.pqstream.read.vector.NestedVector;
import io.pqstream.read.vector.Vector;
import io.pqstream.spark.shim.LiveRows;
import io.pqstream.spark.vector.VectorView;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The batch that a task is computing on. */
final class Frame {
  private final Rows all = new Rows();
  private final Rows undeleted = new Rows();
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private long number;

  /** Moves to a batch, and returns its rows. Deleted ones may lie between them. */
  Rows start(ColumnarBatch next) {
    LiveRows live = LiveRows.behind(next);
    batch = live == null ? next : live.read();
    number++;
    return live == null ? all.all(size()) : undeleted.show(live.numbers(), live.count());
  }

  ColumnarBatch batch() {
    return batch;
  }

  /** Returns what tells this batch from the one before. */
  long number() {
    return number;
  }

  int size() {
    return batch.numRows();
  }

  /** Tells whether a bound expression is a column, or a field of structs within one. */
  static boolean isColumn(Expression expression) {
    return expression instanceof BoundReference
        || (expression instanceof GetStructField field && isColumn(field.child()));
  }

  /** Takes what {@link #isColumn}. */
  ColumnVector vector(Expression column) {
    return column instanceof GetStructField field
        ? vector(field.child()).getChild(field.ordinal())
        : batch.column(((BoundReference) column).ordinal());
  }

  /**
   * Returns the reader's own vector for a column, or null if it is computed or another reader's.
   */
  @Nullable Vector stored(Expression column) {
    if (column instanceof GetStructField field
        && !(stored(field.child()) instanceof NestedVector)) {
      return null;
    }
    return VectorView.storedIn(vector(column));
  }
}
