package io.pqstream.iceberg.read;

import io.pqstream.io.FileSource;
import io.pqstream.memory.Closeables;
import io.pqstream.read.FileScan;
import io.pqstream.spark.vector.VectorView;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.data.vectorized.DeletedColumnVector;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The scan of one split, with Iceberg's metadata columns. It owns the source and the scan.
 *
 * <p>Reading and closing exclude each other: a thread that feeds a Python worker may still be in
 * {@link #next} when the task ends.
 */
final class SplitBatches implements Closeable {
  private final FileSource source;
  private final FileScan scan;
  private final Runnable whenClosed;
  private final List<Runnable> refreshes = new ArrayList<>();
  private final ColumnVector[] vectors;
  private final ColumnarBatch batch;
  private boolean exhausted;
  private boolean closed;

  SplitBatches(FileRequest request, FileSource source, FileScan scan, Runnable whenClosed) {
    this.source = source;
    this.scan = scan;
    this.whenClosed = whenClosed;
    List<NestedField> fields = request.projection().columns();
    this.vectors = new ColumnVector[fields.size()];
    Arrays.setAll(vectors, ordinal -> vector(request, fields.get(ordinal), ordinal));
    this.batch = new ColumnarBatch(vectors);
  }

  private ColumnVector vector(FileRequest request, NestedField field, int ordinal) {
    ColumnVector stored =
        VectorView.of(SparkSchemaUtil.convert(field.type()), scan.column(ordinal));
    Long inherited = RowLineage.inherited(field, request.constants());
    if (inherited != null) {
      RowLineage lineage = new RowLineage(field, inherited, stored, scan);
      refreshes.add(lineage::refresh);
      return lineage.vector();
    }
    if (request.constants().containsKey(field.fieldId())) {
      return stored;
    }
    if (field.fieldId() == MetadataColumns.ROW_POSITION.fieldId()) {
      refreshes.add(scan::rowIndexes);
      return VectorView.of(DataTypes.LongType, scan.rowIndexes());
    }
    return field.fieldId() == MetadataColumns.IS_DELETED.fieldId()
        ? new DeletedColumnVector(field.type())
        : stored;
  }

  /** Returns the object that shows every batch. */
  ColumnarBatch batch() {
    return batch;
  }

  /** Moves to the next batch, which if {@code gapless} leaves out no row between its own. */
  synchronized boolean next(boolean gapless) {
    if (exhausted) {
      return false;
    }
    if (closed) {
      throw new TaskKilledException("the task ended while it read " + source.name());
    }
    try {
      exhausted = !(gapless ? scan.nextWithoutGaps() : scan.next());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + source.name() + ": " + e, e);
    }
    if (!exhausted) {
      refreshes.forEach(Runnable::run);
      batch.setNumRows(scan.rowCount());
    }
    return !exhausted;
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      Closeables.closeAll(List.<Closeable>of(scan, source, whenClosed::run));
    }
  }
}
