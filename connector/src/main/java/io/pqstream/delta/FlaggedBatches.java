package io.pqstream.delta;

import io.pqstream.read.vector.IntVector;
import io.pqstream.spark.task.FileBatches;
import io.pqstream.spark.vector.VectorView;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** A file's batches with the columns that Delta adds, whichever reader they come from. */
final class FlaggedBatches implements FileBatches {
  private final FileBatches stored;
  private final ScanColumns columns;
  private final DeletedRows deleted;
  private final IntVector flags = new IntVector();
  private final ColumnVector flagView = VectorView.of(DataTypes.ByteType, flags);

  /** The reader fills this anew each time that it is asked, so it is asked once for a batch. */
  private ColumnVector rowIndexes = flagView;

  FlaggedBatches(FileBatches stored, ScanColumns columns, DeletedRows deleted) {
    this.stored = stored;
    this.columns = columns;
    this.deleted = deleted;
  }

  @Override
  public boolean next() throws IOException {
    if (!stored.next()) {
      return false;
    }
    rowIndexes = stored.column(columns.rowIndex());
    int count = stored.rowCount();
    if (flags.values().length < count) {
      flags.show(new int[count]);
    }
    if (count > 0 && !deleted.isEmpty()) {
      flag(flags.values(), count);
    }
    return true;
  }

  private void flag(int[] values, int count) {
    Arrays.fill(values, 0, count, 0);
    long first = rowIndexes.getLong(0);
    long end = rowIndexes.getLong(count - 1) + 1;
    if (end - first == count) {
      deleted.forEachRun(
          first,
          end,
          (from, to) -> Arrays.fill(values, (int) (from - first), (int) (to - first), 1));
      return;
    }
    // Filters and the selection have left gaps between the rows.
    int[] cursor = {0};
    deleted.forEachRun(
        first,
        end,
        (from, to) -> {
          int row = cursor[0];
          for (long index; row < count && (index = rowIndexes.getLong(row)) < to; row++) {
            values[row] = index >= from ? 1 : 0;
          }
          cursor[0] = row;
        });
  }

  @Override
  public int rowCount() {
    return stored.rowCount();
  }

  @Override
  public ColumnVector column(int ordinal) {
    int source = columns.sources().get(ordinal);
    if (source == ScanColumns.FLAG) {
      return flagView;
    }
    return source == columns.rowIndex() ? rowIndexes : stored.column(source);
  }

  @Override
  public void close() throws IOException {
    stored.close();
  }
}
