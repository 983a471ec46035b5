package io.pqstream.spark.plan.scan;

import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.write.LonePages;
import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Reads chosen rows of one file after another, in one task. */
public interface ValueReader extends Closeable {
  /**
   * Turns to a file, as {@link ScannedTable#locate} described it.
   *
   * @param rows the least that must be read of it
   */
  void start(String path, long length, long micros, RowSelection rows) throws IOException;

  /**
   * Returns the next row, or null at the end. It has the column, with only the one field if that is
   * a struct, and then the row's index in the file. It is valid until the next call.
   */
  @Nullable InternalRow next() throws IOException;

  /**
   * Returns null unless a writer can take the field's values from that file. A read reports any
   * fault.
   */
  @Nullable LonePages lonePages(String path, long length, long micros);

  /** Returns a figure so far, or zero if the table's own scans count these reads. */
  default long measure(ScanMetric metric) {
    return 0;
  }
}
