package io.pqstream.read.vector;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** Longs, timestamps, doubles, and decimals of up to 18 digits. */
public final class LongVector extends FieldVector {
  private long[] values = {};

  public LongVector(DataType type) {
    super(type);
  }

  /** Shows values that are indexed by row. */
  public void show(long[] values) {
    this.values = values;
  }

  /** Returns the values by row; those of null rows are arbitrary. */
  public long[] values() {
    return values;
  }

  /** Returns an unscaled decimal of up to 9 digits, as Spark's own vectors do. */
  @Override
  public int getInt(int row) {
    return (int) values[row];
  }

  @Override
  public long getLong(int row) {
    return values[row];
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(values[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : Decimal.createUnsafe(values[row], precision, scale);
  }
}
