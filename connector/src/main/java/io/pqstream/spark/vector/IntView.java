package io.pqstream.spark.vector;

import io.pqstream.read.vector.IntVector;
import org.apache.spark.sql.types.DataType;

/** Booleans, integers of up to 32 bits, dates and floats. */
final class IntView extends VectorView {
  private final IntVector source;

  IntView(DataType type, IntVector source) {
    super(type, source);
    this.source = source;
  }

  @Override
  public boolean getBoolean(int row) {
    return source.values()[row] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) source.values()[row];
  }

  @Override
  public short getShort(int row) {
    return (short) source.values()[row];
  }

  @Override
  public int getInt(int row) {
    return source.values()[row];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(source.values()[row]);
  }
}
