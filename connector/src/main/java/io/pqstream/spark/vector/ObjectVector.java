package io.pqstream.spark.vector;

import io.pqstream.spark.shim.CompoundValues;
import io.pqstream.spark.types.TypeTrees;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A vector of any type whose getters take apart each row's value, which is an object in Catalyst's
 * form. Views of the reader's buffers override the getters of their own types.
 */
abstract class ObjectVector extends ColumnVector {

  final IntSupplier length;
  private final @Nullable ColumnVector[] children;

  ObjectVector(DataType type, IntSupplier length) {
    super(TypeTrees.stored(type));
    this.length = length;
    this.children =
        new ColumnVector
            [dataType() instanceof StructType struct ? struct.length() : CompoundValues.MOST_PARTS];
  }

  /** Returns a row's value, or null. */
  @Nullable Object at(int row) {
    throw new UnsupportedOperationException("That is no getter of a vector of " + dataType().sql());
  }

  /** Does nothing, so Spark may close a vector after every batch: the scan owns the arrays. */
  @Override
  public final void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, length.getAsInt()).filter(this::isNullAt).count();
  }

  @Override
  public boolean getBoolean(int row) {
    return Boolean.TRUE.equals(at(row));
  }

  @Override
  public byte getByte(int row) {
    return number(row).byteValue();
  }

  @Override
  public short getShort(int row) {
    return number(row).shortValue();
  }

  @Override
  public int getInt(int row) {
    return number(row).intValue();
  }

  @Override
  public long getLong(int row) {
    return number(row).longValue();
  }

  @Override
  public float getFloat(int row) {
    return number(row).floatValue();
  }

  @Override
  public double getDouble(int row) {
    return number(row).doubleValue();
  }

  private Number number(int row) {
    return (Number) Objects.requireNonNullElse(at(row), 0);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (!(at(row) instanceof Decimal number)) {
      return null;
    }
    // Decimals are mutable, and a partition value has the scale of its directory's name.
    Decimal scaled = number.clone();
    return scaled.changePrecision(precision, scale) ? scaled : number.clone();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return (UTF8String) at(row);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return (byte[]) at(row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    if (!(at(row) instanceof ArrayData array)) {
      return null;
    }
    DataType element = ((ArrayType) dataType()).elementType();
    return new ColumnarArray(ComputedVector.elements(array, element), 0, array.numElements());
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    if (!(at(row) instanceof MapData map)) {
      return null;
    }
    MapType mapType = (MapType) dataType();
    return new ColumnarMap(
        ComputedVector.elements(map.keyArray(), mapType.keyType()),
        ComputedVector.elements(map.valueArray(), mapType.valueType()),
        0,
        map.numElements());
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    ColumnVector child = children[ordinal];
    if (child == null) {
      child = newChild(ordinal);
      children[ordinal] = child;
    }
    return child;
  }

  ColumnVector newChild(int ordinal) {
    if (dataType() instanceof StructType struct) {
      DataType field = struct.fields()[ordinal].dataType();
      return new ComputedVector(
          field,
          length,
          row -> !(at(row) instanceof InternalRow fields) || fields.isNullAt(ordinal),
          row -> ((InternalRow) Objects.requireNonNull(at(row))).get(ordinal, field));
    }
    // Only Spark's own accessors read these parts, and they do not ask for the type.
    return new ComputedVector(
        DataTypes.NullType,
        length,
        this::isNullAt,
        row -> CompoundValues.part(Objects.requireNonNull(at(row)), ordinal));
  }
}
