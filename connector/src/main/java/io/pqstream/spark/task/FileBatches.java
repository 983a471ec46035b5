package io.pqstream.spark.task;

import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.vectorized.ColumnVector;

/** The batches of one split, from either reader. Vectors are valid until {@link #next}. */
public interface FileBatches extends Closeable {
  boolean next() throws IOException;

  int rowCount();

  /** Returns a column by its position in {@link OutputLayout#fileSchema}. */
  ColumnVector column(int ordinal);
}
