package io.pqstream.spark.plan.large;

import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeMapData;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns Catalyst's values of one type into bytes that stay valid, and back. */
final class ValueBytes {
  /** A projection keeps twice the bytes of its largest row, so it goes after a larger one. */
  private static final int MOST_KEPT = 4 << 20;

  private final DataType type;
  private final GenericInternalRow alone = new GenericInternalRow(1);
  private @Nullable UnsafeProjection toUnsafe;

  ValueBytes(DataType type) {
    this.type = type;
  }

  /** Returns about the bytes of a value. */
  long sizeOf(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes.length;
    } else if (value instanceof UTF8String text) {
      return text.numBytes();
    } else if (value instanceof UnsafeRow struct) {
      return struct.getSizeInBytes();
    } else if (value instanceof UnsafeArrayData array) {
      return array.getSizeInBytes();
    }
    return value instanceof UnsafeMapData map
        ? map.getSizeInBytes()
        : inRow(value).getSizeInBytes();
  }

  byte[] encode(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    // Both may give the buffer that they will fill next.
    return value instanceof UTF8String text
        ? text.clone().getBytes()
        : inRow(value).copy().getBytes();
  }

  Object decode(byte[] bytes) {
    if (type instanceof BinaryType) {
      return bytes;
    }
    return type instanceof StringType ? UTF8String.fromBytes(bytes) : rowOf(bytes, 1).get(0, type);
  }

  static UnsafeRow rowOf(byte[] bytes, int width) {
    UnsafeRow row = new UnsafeRow(width);
    row.pointTo(bytes, bytes.length);
    return row;
  }

  private UnsafeRow inRow(Object value) {
    if (toUnsafe == null) {
      toUnsafe = UnsafeProjection.create(new DataType[] {type});
    }
    alone.update(0, value);
    UnsafeRow row = toUnsafe.apply(alone);
    alone.setNullAt(0);
    if (row.getSizeInBytes() > MOST_KEPT) {
      toUnsafe = null;
    }
    return row;
  }
}
