package io.pqstream.write;

import io.pqstream.format.LittleEndian;
import io.pqstream.format.SchemaNode;
import java.util.Arrays;
import org.apache.parquet.format.LogicalType;

/** The order that the format defines for a leaf's values, among the types that Spark writes. */
enum ValueOrder {
  BOOLEAN,
  INTEGER,
  FLOATING_POINT,
  /** Signed big-endian integers of one width. */
  DECIMAL,
  BINARY,
  TEXT,
  /** INT96 and spatial values, which get no bounds. */
  UNDEFINED;

  static ValueOrder of(SchemaNode leaf) {
    LogicalType annotation = leaf.element().getLogicalType();
    return switch (leaf.type()) {
      case BOOLEAN -> BOOLEAN;
      case INT32, INT64 -> INTEGER;
      case FLOAT, DOUBLE -> FLOATING_POINT;
      case INT96 -> UNDEFINED;
      case FIXED_LEN_BYTE_ARRAY ->
          annotation != null && annotation.isSetDECIMAL() ? DECIMAL : UNDEFINED;
      case BYTE_ARRAY -> annotation == null ? BINARY : annotation.isSetSTRING() ? TEXT : UNDEFINED;
    };
  }

  /** Tells whether a prefix of a value bounds it. */
  boolean isLexicographic() {
    return this == BINARY || this == TEXT;
  }

  int compare(Bound left, Bound right) {
    byte[] a = left.bytes();
    byte[] b = right.bytes();
    return switch (this) {
      case INTEGER -> Long.compare(integer(a), integer(b));
      case FLOATING_POINT -> Double.compare(floatingPoint(a), floatingPoint(b));
      case DECIMAL -> a[0] != b[0] ? Byte.compare(a[0], b[0]) : Arrays.compareUnsigned(a, b);
      case BOOLEAN, BINARY, TEXT, UNDEFINED -> Arrays.compareUnsigned(a, b);
    };
  }

  private static long integer(byte[] bytes) {
    return bytes.length == Long.BYTES
        ? LittleEndian.getLong(bytes, 0)
        : LittleEndian.getInt(bytes, 0);
  }

  private static double floatingPoint(byte[] bytes) {
    return bytes.length == Long.BYTES
        ? Double.longBitsToDouble(integer(bytes))
        : Float.intBitsToFloat((int) integer(bytes));
  }
}
