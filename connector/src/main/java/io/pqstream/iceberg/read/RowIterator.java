package io.pqstream.iceberg.read;

import io.pqstream.spark.vector.BatchRow;
import java.io.IOException;
import java.util.NoSuchElementException;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A split as rows, which Iceberg asks for in streams, changelogs and some scans of nested columns.
 * They are decoded in batches all the same: a row is a view of its batch, valid until {@link
 * #hasNext} is next called.
 */
final class RowIterator implements CloseableIterator<InternalRow> {
  private final SplitBatches batches;
  private final ColumnarBatch batch;
  private final int deletedOrdinal;
  private int row;
  private int rowCount;

  RowIterator(SplitBatches batches, Schema projection) {
    this.batches = batches;
    this.batch = batches.batch();
    this.deletedOrdinal =
        projection.columns().stream()
            .map(column -> column.fieldId())
            .toList()
            .indexOf(MetadataColumns.IS_DELETED.fieldId());
  }

  @Override
  public boolean hasNext() {
    if (row == rowCount && batches.next(/* gapless= */ false)) {
      row = 0;
      rowCount = batch.numRows();
    }
    return row < rowCount;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    BatchRow view = BatchRow.of(batch, row++);
    return deletedOrdinal < 0 ? view : markable(view);
  }

  /** Returns a row in which Iceberg can set {@code _deleted}. */
  private InternalRow markable(BatchRow view) {
    InternalRow copy = new GenericInternalRow(batch.numCols());
    for (int i = 0; i < batch.numCols(); i++) {
      copy.update(i, i == deletedOrdinal ? false : view.genericGet(i));
    }
    return copy;
  }

  @Override
  public void close() throws IOException {
    rowCount = row;
    batches.close();
  }
}
