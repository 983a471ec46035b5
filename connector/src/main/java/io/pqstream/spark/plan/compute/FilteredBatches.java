package io.pqstream.spark.plan.compute;

import io.pqstream.compute.Rows;
import io.pqstream.compute.Survivors;
import io.pqstream.read.vector.Vector;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.vector.ChosenRows;
import io.pqstream.spark.vector.VectorView;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives the rows of one task's batches that meet some conditions. */
final class FilteredBatches implements Iterator<ColumnarBatch> {
  private final Iterator<ColumnarBatch> input;
  private final List<Expression> tests;
  private final List<Expression> columns;
  private final @Nullable Projected[] projected;
  private final SQLMetric rowCount;
  private final Frame frame = new Frame();
  private final Conditions conditions;
  private final @Nullable Survivors[] survivors;
  private final ColumnVector[] vectors;
  private final ColumnarBatch output;
  private boolean isReady;

  /** An error that waits until the rows before it have been taken: a limit may never reach it. */
  private @Nullable Exception failure;

  FilteredBatches(
      Iterator<ColumnarBatch> input,
      List<Expression> tests,
      List<Expression> columns,
      SQLMetric rowCount) {
    this.input = input;
    this.tests = tests;
    this.columns = columns;
    this.rowCount = rowCount;
    Compiler compiler = new Compiler(frame);
    this.conditions = new Conditions(tests, compiler);
    this.projected = new Projected[columns.size()];
    Arrays.setAll(
        projected,
        i ->
            columns.get(i) instanceof BoundReference
                ? null
                : Projected.of(columns.get(i), compiler));
    this.survivors = new Survivors[columns.size()];
    this.vectors = new ColumnVector[columns.size()];
    this.output = new ColumnarBatch(vectors);
  }

  @Override
  public boolean hasNext() {
    while (!isReady) {
      if (failure != null) {
        throw Unchecked.rethrow(failure);
      }
      if (!input.hasNext()) {
        return false;
      }
      Rows rows = select(frame.start(input.next()));
      isReady = rows.count() > 0;
      for (int i = 0; isReady && i < vectors.length; i++) {
        Projected computed = projected[i];
        vectors[i] =
            computed != null ? computed.vector(rows) : keep(i, frame.vector(columns.get(i)), rows);
      }
      output.setNumRows(rows.count());
      rowCount.add(rows.count());
    }
    return true;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    isReady = false;
    return output;
  }

  private Rows select(Rows all) {
    try {
      return conditions.select(all);
    } catch (Exception inSomeRow) {
      List<SparkCode> codes =
          tests.stream()
              .map(test -> new SparkCode(test, frame, row -> row.getBoolean(0) ? 1 : 0))
              .toList();
      Rows before = new Rows();
      try {
        before.addWhile(all, row -> codes.stream().allMatch(code -> code.apply(row) == 1));
      } catch (Exception inFirstRow) {
        failure = inFirstRow;
      }
      return before;
    }
  }

  private ColumnVector keep(int index, ColumnVector column, Rows rows) {
    if (rows.isAll()) {
      return column;
    }
    Vector stored = VectorView.storedIn(column);
    Survivors kept = survivors[index];
    if (stored != null && (kept == null || !kept.areOf(stored))) {
      kept = Survivors.of(stored);
      survivors[index] = kept;
    }
    return stored != null && kept != null
        ? VectorView.of(column.dataType(), kept.keep(rows))
        : new ChosenRows(column, rows.numbers(), rows.count());
  }
}
