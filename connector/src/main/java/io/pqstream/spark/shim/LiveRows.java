package io.pqstream.spark.shim;

import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * A batch as it was read, before Iceberg hid its deleted rows. Iceberg wraps each vector in one
 * that looks up every row, through which nothing can be computed in bulk.
 *
 * @param numbers the ascending numbers of the rows that are left, of which {@code count} are valid
 */
@SuppressWarnings("ArrayRecordComponent") // It is Iceberg's, and is never compared.
public record LiveRows(ColumnarBatch read, int[] numbers, int count) {
  private static final String WRAPPER =
      "org.apache.iceberg.spark.data.vectorized.ColumnVectorWithFilter";

  /** Returns null for any other batch, and where the wrappers are not as expected. */
  public static @Nullable LiveRows behind(ColumnarBatch shown) {
    int count = shown.numRows();
    if (count == 0 || shown.numCols() == 0 || !isWrapper(shown.column(0))) {
      return null;
    }
    try {
      int[] numbers = numbersOf(shown.column(0));
      ColumnVector[] vectors = new ColumnVector[shown.numCols()];
      for (int i = 0; i < vectors.length; i++) {
        if (!isWrapper(shown.column(i)) || numbersOf(shown.column(i)) != numbers) {
          return null;
        }
        vectors[i] = PrivateFields.get(shown.column(i), "delegate");
      }
      return IntStream.range(1, count).allMatch(i -> numbers[i - 1] < numbers[i])
          ? new LiveRows(new ColumnarBatch(vectors, numbers[count - 1] + 1), numbers, count)
          : null;
    } catch (RuntimeException | LinkageError e) {
      return null;
    }
  }

  private static boolean isWrapper(ColumnVector vector) {
    return vector.getClass().getName().equals(WRAPPER);
  }

  private static int[] numbersOf(ColumnVector wrapper) {
    return PrivateFields.get(wrapper, "rowIdMapping");
  }
}
