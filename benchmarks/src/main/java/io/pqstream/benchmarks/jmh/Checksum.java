package io.pqstream.benchmarks.jmh;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.sql.vectorized.ColumnarRow;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Consumes a column as Spark's generated code does, with a null check and a getter for each value.
 * The sum depends on every value and on their order, but not on where batches end.
 */
final class Checksum {
  private static final long NULL = 0x5EED;

  @FunctionalInterface
  private interface Getter {
    long hash(ColumnVector column, int row);
  }

  private final Getter getter;
  private long sum;
  private long sumOfSums;

  Checksum(DataType type) {
    this.getter = getter(type);
  }

  /** Adds a batch. Fletcher's two sums see the order, at no more cost than an aggregate's one. */
  void add(ColumnVector column, int rows) {
    long first = sum;
    long second = sumOfSums;
    for (int row = 0; row < rows; row++) {
      first += column.isNullAt(row) ? NULL : getter.hash(column, row);
      second += first;
    }
    sum = first;
    sumOfSums = second;
  }

  long value() {
    return sumOfSums;
  }

  private static Getter getter(DataType type) {
    if (type instanceof DecimalType decimal) {
      int precision = decimal.precision();
      int scale = decimal.scale();
      return (column, row) -> column.getDecimal(row, precision, scale).toUnscaledLong();
    }
    return switch (type.catalogString()) {
      case "boolean" -> (column, row) -> column.getBoolean(row) ? 1 : 0;
      case "int" -> ColumnVector::getInt;
      case "bigint", "timestamp" -> ColumnVector::getLong;
      case "float" -> (column, row) -> Float.floatToRawIntBits(column.getFloat(row));
      case "double" -> (column, row) -> Double.doubleToRawLongBits(column.getDouble(row));
      case "string" -> (column, row) -> hash(column.getUTF8String(row));
      case "array<int>" -> (column, row) -> hash(column.getArray(row));
      case "map<string,bigint>" -> (column, row) -> hash(column.getMap(row));
      case "struct<a:bigint,b:double,c:string>" -> (column, row) -> hash(column.getStruct(row));
      default -> throw new IllegalArgumentException("No checksum is defined for " + type);
    };
  }

  /** Touches both ends, which proves that the bytes are there without timing a hash function. */
  private static long hash(UTF8String text) {
    return (long) text.numBytes()
        + (text.getByte(0) << 16)
        + (text.getByte(text.numBytes() - 1) << 24);
  }

  private static long hash(ColumnarArray ints) {
    long sum = ints.numElements();
    for (int i = 0; i < ints.numElements(); i++) {
      sum = mix(sum, ints.isNullAt(i) ? NULL : ints.getInt(i));
    }
    return sum;
  }

  private static long hash(ColumnarMap map) {
    ColumnarArray keys = map.keyArray();
    ColumnarArray values = map.valueArray();
    long sum = map.numElements();
    for (int i = 0; i < map.numElements(); i++) {
      sum =
          mix(mix(sum, hash(keys.getUTF8String(i))), values.isNullAt(i) ? NULL : values.getLong(i));
    }
    return sum;
  }

  private static long hash(ColumnarRow struct) {
    long a = struct.isNullAt(0) ? NULL : struct.getLong(0);
    long b = struct.isNullAt(1) ? NULL : Double.doubleToRawLongBits(struct.getDouble(1));
    return mix(mix(a, b), struct.isNullAt(2) ? NULL : hash(struct.getUTF8String(2)));
  }

  private static long mix(long sum, long value) {
    return 3 * sum + value;
  }
}
