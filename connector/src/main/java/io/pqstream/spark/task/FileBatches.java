package io.pqstream.spark.task;

import io.pqstream.write.StoredGroup;
import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** The batches of one split, from either reader. Vectors are valid until {@link #next}. */
public interface FileBatches extends Closeable {
  boolean next() throws IOException;

  int rowCount();

  /** Returns a column by its position in {@link OutputLayout#fileSchema}. */
  ColumnVector column(int ordinal);

  /** Returns the columns that the writer is to take from the file, which here may show as null. */
  default @Nullable StoredGroup stored() {
    return null;
  }

  /** Returns the position of each row in the file, if there is a {@link #stored} group. */
  default long[] rowIndexes() {
    return new long[0];
  }
}
