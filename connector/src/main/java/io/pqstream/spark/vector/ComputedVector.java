package io.pqstream.spark.vector;

import io.pqstream.spark.shim.CompoundValues;
import java.util.Objects;
import java.util.function.IntPredicate;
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
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A vector of any type that stores nothing: a function gives each row's value as Catalyst's. */
public class ComputedVector extends ColumnVector {
  /** Gives the value of a row that is not null. */
  @FunctionalInterface
  interface Values {
    @Nullable Object at(int row);
  }

  final int length;
  private final Values values;
  private final IntPredicate nulls;
  private final @Nullable ColumnVector[] children;
  private int lastRow = -1;
  private @Nullable Object lastValue;

  /** Creates a vector whose rows never change: it remembers the last one that it computed. */
  ComputedVector(DataType type, int length, IntPredicate nulls, Values values) {
    super(type instanceof UserDefinedType<?> defined ? defined.sqlType() : type);
    this.length = length;
    this.values = values;
    this.nulls = nulls;
    int count =
        dataType() instanceof StructType struct ? struct.length() : CompoundValues.MOST_PARTS;
    this.children = new ColumnVector[count];
  }

  public static ColumnVector constant(DataType type, int length, @Nullable Object value) {
    return new ComputedVector(type, length, row -> value == null, row -> value);
  }

  static ColumnVector elements(ArrayData array, DataType type) {
    return new ComputedVector(type, array.numElements(), array::isNullAt, i -> array.get(i, type));
  }

  private @Nullable Object at(int row) {
    if (row != lastRow) {
      lastValue = nulls.test(row) ? null : values.at(row);
      lastRow = row;
    }
    return lastValue;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return IntStream.range(0, length).anyMatch(nulls);
  }

  @Override
  public int numNulls() {
    return (int) IntStream.range(0, length).filter(nulls).count();
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls.test(row);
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
    // Decimals are mutable, and a default value serves every row.
    return at(row) instanceof Decimal number ? number.clone() : null;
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
    return new ColumnarArray(elements(array, element), 0, array.numElements());
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    if (!(at(row) instanceof MapData map)) {
      return null;
    }
    MapType mapType = (MapType) dataType();
    return new ColumnarMap(
        elements(map.keyArray(), mapType.keyType()),
        elements(map.valueArray(), mapType.valueType()),
        0,
        map.numElements());
  }

  @Override
  public final ColumnVector getChild(int ordinal) {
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
        nulls,
        row -> CompoundValues.part(Objects.requireNonNull(at(row)), ordinal));
  }
}
