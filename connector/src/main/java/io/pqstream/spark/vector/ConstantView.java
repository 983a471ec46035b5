package io.pqstream.spark.vector;

import java.util.function.IntSupplier;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** One value, in Catalyst's form, for every row of the current batch. */
public class ConstantView extends ObjectVector {
  private final @Nullable Object value;

  public ConstantView(DataType type, @Nullable Object value, IntSupplier rowCount) {
    super(type, rowCount);
    this.value = value;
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
