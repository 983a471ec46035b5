package io.pqstream.spark.vector;

import io.pqstream.read.vector.LongVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** Longs, timestamps, doubles, and decimals of up to 18 digits. */
final class LongView extends VectorView {
  private final LongVector source;

  LongView(DataType type, LongVector source) {
    super(type, source);
    this.source = source;
  }

  /** Returns an unscaled decimal of up to 9 digits, as Spark's own vectors do. */
  @Override
  public int getInt(int row) {
    return (int) source.values()[row];
  }

  @Override
  public long getLong(int row) {
    return source.values()[row];
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(source.values()[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : Decimal.createUnsafe(source.values()[row], precision, scale);
  }
}
