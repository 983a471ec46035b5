package io.pqstream.read.vector;

import org.apache.spark.sql.types.DataType;

/** Booleans, integers of up to 32 bits, dates and floats. */
public final class IntVector extends FieldVector {
  private int[] values = {};

  public IntVector(DataType type) {
    super(type);
  }

  /** Shows values that are indexed by row. */
  public void show(int[] values) {
    this.values = values;
  }

  /** Returns the values by row; those of null rows are arbitrary. */
  public int[] values() {
    return values;
  }

  @Override
  public boolean getBoolean(int row) {
    return values[row] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) values[row];
  }

  @Override
  public short getShort(int row) {
    return (short) values[row];
  }

  @Override
  public int getInt(int row) {
    return values[row];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(values[row]);
  }
}
