package io.pqstream.spark.vector;

import java.util.function.IntSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** One value, in Catalyst's form, for every row of the current batch. */
public class ConstantView extends ObjectVector {
  private final @Nullable Object value;

  public ConstantView(DataType type, @Nullable Object value, IntSupplier rowCount) {
    super(type, rowCount);
    this.value = value;
  }

  /** Returns a batch of one row. It copies nothing, so it is valid as long as the row is. */
  public static ColumnarBatch batchOf(InternalRow row, StructType columns) {
    ColumnVector[] vectors = new ColumnVector[columns.length()];
    for (int i = 0; i < vectors.length; i++) {
      DataType type = columns.fields()[i].dataType();
      vectors[i] = new ConstantView(type, row.isNullAt(i) ? null : row.get(i, type), () -> 1);
    }
    return new ColumnarBatch(vectors, 1);
  }

  @Override
  final @Nullable Object at(int row) {
    return value;
  }

  @Override
  public final boolean isNullAt(int row) {
    return value == null;
  }

  @Override
  public final int numNulls() {
    return value == null ? length.getAsInt() : 0;
  }
}
