package io.pqstream.spark.batches;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Ends a Python batch early, by answering {@link #hasNext} with false once and then going on.
 *
 * <p>Spark fills every batch in a loop of this form, and has no other way to cut one short:
 *
 * <pre>{@code
 * while (rows.hasNext()) {
 *   while (rows.hasNext() && batch.size() < rowLimit) batch.add(rows.next());
 *   send(batch);
 * }
 * }</pre>
 *
 * <p>Only the inner loop may meet a pause, since the outer one would take it for the end. So there
 * is none after a row that fills the batch anyway.
 */
final class PausingRows implements Iterator<InternalRow> {
  /** A batch ends with the row that reaches this. Pickling holds it about four times. */
  static final long BATCH_BYTES = 8 << 20;

  private final Iterator<InternalRow> rows;
  private final int[] measured;
  private final int rowLimit;
  private int batchRows;
  private long batchBytes;

  /** Spark 3.5 feeds Python from a thread of its own. */
  private volatile boolean paused;

  /** Counts the bytes of the {@code measured} fields, which must be of variable length. */
  PausingRows(Iterator<InternalRow> rows, List<Integer> measured, int rowLimit) {
    this.rows = rows;
    this.measured = measured.stream().mapToInt(Integer::intValue).toArray();
    this.rowLimit = rowLimit;
  }

  @Override
  public boolean hasNext() {
    if (batchBytes >= BATCH_BYTES) {
      startBatch();
      paused = true;
      return false;
    }
    if (paused) {
      paused = false;
    }
    return rows.hasNext();
  }

  @Override
  public InternalRow next() {
    InternalRow row = rows.next();
    if (++batchRows == rowLimit) {
      startBatch();
    } else if (row instanceof UnsafeRow unsafe) {
      for (int field : measured) {
        // The field's word holds its offset in the upper half and its length in the lower.
        batchBytes += unsafe.isNullAt(field) ? 0 : (int) unsafe.getLong(field);
      }
    }
    return row;
  }

  /** Tells whether the last answer was a pause, so that rows may remain. */
  boolean isPaused() {
    return paused;
  }

  private void startBatch() {
    batchRows = 0;
    batchBytes = 0;
  }
}
