package io.pqstream.spark.vector;

import java.util.function.IntSupplier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** One atomic value, as Spark holds it in a row, for every row of the current batch. */
public class ConstantVector extends ColumnVector {
  private final @Nullable Object value;
  private final IntSupplier rowCount;

  public ConstantVector(DataType type, @Nullable Object value, IntSupplier rowCount) {
    super(type);
    this.value = value;
    this.rowCount = rowCount;
  }

  @Override
  public boolean hasNull() {
    return value == null;
  }

  @Override
  public int numNulls() {
    return value == null ? rowCount.getAsInt() : 0;
  }

  @Override
  public boolean isNullAt(int row) {
    return value == null;
  }

  @Override
  public boolean getBoolean(int row) {
    return value instanceof Boolean flag && flag;
  }

  @Override
  public byte getByte(int row) {
    return value instanceof Byte number ? number : 0;
  }

  @Override
  public short getShort(int row) {
    return value instanceof Short number ? number : 0;
  }

  @Override
  public int getInt(int row) {
    return value instanceof Integer number ? number : 0;
  }

  @Override
  public long getLong(int row) {
    return value instanceof Long number ? number : 0;
  }

  @Override
  public float getFloat(int row) {
    return value instanceof Float number ? number : 0;
  }

  @Override
  public double getDouble(int row) {
    return value instanceof Double number ? number : 0;
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (!(value instanceof Decimal number)) {
      return null;
    }
    // Decimals are mutable, and a partition value has the scale of its directory's name.
    Decimal scaled = number.clone();
    return scaled.changePrecision(precision, scale) ? scaled : number.clone();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return (UTF8String) value;
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return (byte[]) value;
  }

  @Override
  public ColumnarArray getArray(int row) {
    throw notAtomic();
  }

  @Override
  public ColumnarMap getMap(int row) {
    throw notAtomic();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw notAtomic();
  }

  @Override
  public void close() {}

  private UnsupportedOperationException notAtomic() {
    return new UnsupportedOperationException("A partition column cannot be a " + type.sql());
  }
}
