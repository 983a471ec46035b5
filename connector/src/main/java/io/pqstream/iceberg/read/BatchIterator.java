package io.pqstream.iceberg.read;

import java.io.IOException;
import java.util.NoSuchElementException;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A split as batches. Each is valid until {@link #hasNext} is next called. */
final class BatchIterator implements CloseableIterator<ColumnarBatch> {
  private final SplitBatches batches;
  private final boolean gapless;
  private boolean waiting;

  BatchIterator(SplitBatches batches, Schema projection) {
    this.batches = batches;
    // Iceberg reads the position of a batch's first row and counts on from there. After a gap it
    // would apply the deletes to the wrong rows.
    this.gapless = projection.asStruct().field(MetadataColumns.ROW_POSITION.fieldId()) != null;
  }

  @Override
  public boolean hasNext() {
    waiting = waiting || batches.next(gapless);
    return waiting;
  }

  @Override
  public ColumnarBatch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    waiting = false;
    return batches.batch();
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
