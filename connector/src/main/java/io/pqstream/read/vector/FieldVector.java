package io.pqstream.read.vector;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * What every vector shares: its nulls. Definition levels serve as the null flags, so a flat column
 * needs no second array. A subclass overrides the getters of its own types.
 */
public abstract class FieldVector extends ColumnVector {
  private byte[] levels = {};
  private int definedAt;
  private int nullCount;

  FieldVector(DataType type) {
    super(type);
  }

  /** Shows as null each of the {@code nullCount} rows whose level is below {@code definedAt}. */
  public final void showNulls(byte[] levels, int definedAt, int nullCount) {
    this.levels = levels;
    this.definedAt = definedAt;
    this.nullCount = nullCount;
  }

  @Override
  public boolean isNullAt(int row) {
    return nullCount != 0 && levels[row] < definedAt;
  }

  @Override
  public final boolean hasNull() {
    return nullCount != 0;
  }

  @Override
  public final int numNulls() {
    return nullCount;
  }

  /** Does nothing, so Spark may close a vector after every batch: the scan owns the arrays. */
  @Override
  public final void close() {}

  @Override
  public boolean getBoolean(int row) {
    throw holdsNo("boolean");
  }

  @Override
  public byte getByte(int row) {
    throw holdsNo("byte");
  }

  @Override
  public short getShort(int row) {
    throw holdsNo("short");
  }

  @Override
  public int getInt(int row) {
    throw holdsNo("int");
  }

  @Override
  public long getLong(int row) {
    throw holdsNo("long");
  }

  @Override
  public float getFloat(int row) {
    throw holdsNo("float");
  }

  @Override
  public double getDouble(int row) {
    throw holdsNo("double");
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    throw holdsNo("array");
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    throw holdsNo("map");
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    throw holdsNo("decimal");
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    throw holdsNo("string");
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    throw holdsNo("binary");
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw holdsNo("child");
  }

  private UnsupportedOperationException holdsNo(String what) {
    return new UnsupportedOperationException("A vector of " + type.sql() + " holds no " + what);
  }
}
