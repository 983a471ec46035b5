package io.pqstream.spark.vector;

import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** A vector that stores nothing: a function gives each row's value when Spark asks for it. */
public final class ComputedVector extends ObjectVector {
  private final IntPredicate nulls;
  private final IntFunction<@Nullable Object> values;
  private int lastRow = -1;
  private @Nullable Object lastValue;

  /** Creates a vector whose rows never change: it remembers the last one that it computed. */
  public ComputedVector(
      DataType type, IntSupplier length, IntPredicate nulls, IntFunction<@Nullable Object> values) {
    super(type, length);
    this.nulls = nulls;
    this.values = values;
  }

  static ColumnVector elements(ArrayData array, DataType type) {
    return new ComputedVector(type, array::numElements, array::isNullAt, i -> array.get(i, type));
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls.test(row);
  }

  @Override
  @Nullable Object at(int row) {
    if (row != lastRow) {
      lastValue = nulls.test(row) ? null : values.apply(row);
      lastRow = row;
    }
    return lastValue;
  }
}
