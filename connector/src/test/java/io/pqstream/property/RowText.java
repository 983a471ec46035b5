package io.pqstream.property;

import java.util.HexFormat;
import java.util.StringJoiner;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.SpecializedGettersReader;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Spells rows out so that equal text means equal values, down to invalid UTF-8 and -0.0. */
final class RowText {
  private RowText() {}

  /** Spells out the leading fields of a row, which have the given types. */
  static String of(InternalRow row, StructType type) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < type.size(); i++) {
      text.add(of(row, i, type.fields()[i].dataType()));
    }
    return text.toString();
  }

  /** Returns a value as Spark holds it, or null. */
  static Object value(SpecializedGetters from, int index, DataType type) {
    return SpecializedGettersReader.read(from, index, type, true, false);
  }

  private static String of(SpecializedGetters from, int index, DataType type) {
    Object value = value(from, index, type);
    if (value instanceof InternalRow struct) {
      return of(struct, (StructType) type);
    }
    if (value instanceof ArrayData array) {
      return of(array, ((ArrayType) type).elementType());
    }
    if (value instanceof MapData map) {
      MapType entries = (MapType) type;
      return of(map.keyArray(), entries.keyType())
          + ":"
          + of(map.valueArray(), entries.valueType());
    }
    Object plain = value instanceof UTF8String string ? string.getBytes() : value;
    return plain instanceof byte[] bytes ? "x" + HexFormat.of().formatHex(bytes) : "" + plain;
  }

  private static String of(ArrayData array, DataType elements) {
    StringJoiner text = new StringJoiner(", ", "[", "]");
    for (int i = 0; i < array.numElements(); i++) {
      text.add(of(array, i, elements));
    }
    return text.toString();
  }
}
