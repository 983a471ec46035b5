package io.pqstream.iceberg.read;

import io.pqstream.read.FileScan;
import io.pqstream.read.vector.LongVector;
import io.pqstream.spark.vector.VectorView;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * {@code _row_id} or {@code _last_updated_sequence_number}. A row that does not store its own
 * inherits it from the file: the first id plus the row's position, or the file's sequence number.
 */
final class RowLineage {
  private static final int ROW_ID = MetadataColumns.ROW_ID.fieldId();

  private final boolean addsPosition;
  private final long inherited;
  private final ColumnVector stored;
  private final FileScan scan;
  private final LongVector values = new LongVector();

  RowLineage(NestedField field, long inherited, ColumnVector stored, FileScan scan) {
    this.addsPosition = field.fieldId() == ROW_ID;
    this.inherited = inherited;
    this.stored = stored;
    this.scan = scan;
  }

  static boolean isLineage(NestedField field) {
    return field.fieldId() == ROW_ID
        || field.fieldId() == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();
  }

  /** Returns what the file gives its rows, or null for another field or a file without lineage. */
  static @Nullable Long inherited(NestedField field, Map<Integer, ?> constants) {
    return isLineage(field) && constants.get(ROW_ID) != null
        ? (Long) constants.get(field.fieldId())
        : null;
  }

  ColumnVector vector() {
    return VectorView.of(DataTypes.LongType, values);
  }

  /** Computes the values of the scan's current batch. */
  void refresh() {
    int rows = scan.rowCount();
    if (values.values().length < rows) {
      values.show(new long[rows]);
    }
    long[] into = values.values();
    long[] positions = scan.rowIndexes().values();
    for (int row = 0; row < rows; row++) {
      into[row] =
          stored.isNullAt(row)
              ? inherited + (addsPosition ? positions[row] : 0)
              : stored.getLong(row);
    }
  }
}
