package io.pqstream.spark.write;

import io.pqstream.read.vector.Vector;
import io.pqstream.spark.task.TaskBatch;
import io.pqstream.spark.vector.BatchRow;
import io.pqstream.spark.vector.VectorView;
import io.pqstream.write.PassedColumns;
import io.pqstream.write.RowWriter;
import io.pqstream.write.StoredGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way from a scan to the writer, whose columns lie where they were: in the scan's
 * batch, in a row that Spark has computed, or still in the file. One object serves a whole task.
 */
@SuppressWarnings("serial") // It never leaves its task.
final class PassedRow extends GenericInternalRow {
  private final StructType schema;

  /** For each column, its ordinal in the scan, or the complement of that in the computed row. */
  private final int[] origins;

  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private PassedColumns columns = new PassedColumns(List.of(), null, new long[0]);
  private InternalRow computed = InternalRow.empty();
  private int slot;

  /** The files that have got rows of the batch, and hold on to it until they are told. */
  private final List<TaskCopies.Flusher> files = new ArrayList<>();

  PassedRow(StructType schema, int[] origins) {
    super(new Object[0]);
    this.schema = schema;
    this.origins = origins;
  }

  void startBatch(ColumnarBatch next) {
    List<@Nullable Vector> vectors = new ArrayList<>();
    for (int origin : origins) {
      vectors.add(origin < 0 ? null : VectorView.storedIn(next.column(origin)));
    }
    batch = next;
    columns =
        next instanceof TaskBatch ours && ours.stored() != null
            ? new PassedColumns(vectors, ours.stored(), ours.rowIndexes())
            : new PassedColumns(vectors, null, new long[0]);
  }

  void moveTo(int next, InternalRow values) {
    slot = next;
    computed = values;
  }

  @SuppressWarnings("ReferenceEquality")
  void writeTo(TaskCopies.Flusher file, RowWriter<InternalRow> rows) throws IOException {
    if (files.isEmpty() || files.get(files.size() - 1) != file) {
      files.add(file);
    }
    rows.write(this, columns, slot);
  }

  /** Lets the scan go on to its next batch. */
  void endBatch() {
    files.forEach(TaskCopies.Flusher::flushRows);
    files.clear();
  }

  InternalRow holderOf(int column) {
    StoredGroup stored = columns.stored();
    if (stored != null && stored.has(column)) {
      throw new IllegalStateException(
          "A write that was planned for pqstream went to another writer");
    }
    return origins[column] < 0 ? computed : BatchRow.of(batch, slot);
  }

  int ordinalOf(int column) {
    return origins[column] < 0 ? ~origins[column] : origins[column];
  }

  @Override
  public int numFields() {
    return origins.length;
  }

  @Override
  public @Nullable Object genericGet(int column) {
    return holderOf(column).get(ordinalOf(column), schema.fields()[column].dataType());
  }

  @Override
  public GenericInternalRow copy() {
    Object[] values = new Object[origins.length];
    Arrays.setAll(values, this::genericGet);
    return new GenericInternalRow(values).copy();
  }
}
