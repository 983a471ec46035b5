package io.pqstream.spark.large;

import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.task.ScanMetric;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Reads chosen rows of one file after another, in one task. */
public interface ValueReader extends Closeable {
  /**
   * Turns to the file of a reference.
   *
   * @param rows the least that must be read of it
   */
  void start(InternalRow reference, RowSelection rows) throws IOException;

  /**
   * Returns the next row, with its index in the file as a last column, or null at the end. It is
   * valid until the next call.
   */
  @Nullable InternalRow next() throws IOException;

  /** Returns the figures so far, for its source's metrics. */
  Map<ScanMetric, Long> measurements();
}
