package io.pqstream.spark.plan.large;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What generated code calls to park the large values of one column, and to have them back. */
public final class Parking implements Serializable {
  /** A sorter reads each of its spill files through a buffer of twice this, whatever the rows. */
  static final int LEAST_BYTES = 512 << 10;

  private static final long serialVersionUID = 1L;
  private static final long NOWHERE = -1;

  @SuppressWarnings("serial") // Every type is serializable.
  private final DataType type;

  private transient @Nullable Part whole;

  Parking(DataType type) {
    this.type = type;
  }

  /** Returns the place of a value, or a negative number for one that stays in its row. */
  public long park(Object value) {
    return whole().sizeOf(value) < LEAST_BYTES ? NOWHERE : whole().park(value);
  }

  public Object restore(long place) {
    return Objects.requireNonNull(whole().restore(place));
  }

  private Part whole() {
    if (whole == null) {
      whole = new Part(new BoundReference(0, type, true));
    }
    return whole;
  }

  /**
   * A value, or a field of a struct. Structs are parked field by field, since Spark's row of one
   * would be a copy in a buffer of twice its size.
   */
  private static final class Part {
    private final BoundReference inStruct;
    private final ValueBytes bytes;
    private final List<Part> fields = new ArrayList<>();

    Part(BoundReference inStruct) {
      this.inStruct = inStruct;
      this.bytes = new ValueBytes(inStruct.dataType());
      if (inStruct.dataType() instanceof StructType struct) {
        for (StructField field : struct.fields()) {
          fields.add(new Part(new BoundReference(fields.size(), field.dataType(), true)));
        }
      }
    }

    long sizeOf(@Nullable Object value) {
      if (value == null) {
        return 0;
      } else if (fields.isEmpty() || value instanceof UnsafeRow) {
        return bytes.sizeOf(value);
      }
      long size = 0;
      for (Part field : fields) {
        size += field.sizeOf(field.inStruct.eval((InternalRow) value));
      }
      return size;
    }

    /** A struct is stored as the places of its fields. */
    long park(@Nullable Object value) {
      if (value == null) {
        return NOWHERE;
      }
      ByteBuffer places = ByteBuffer.allocate(Long.BYTES * fields.size());
      fields.forEach(field -> places.putLong(field.park(field.inStruct.eval((InternalRow) value))));
      return ParkedValues.ofTask().park(fields.isEmpty() ? bytes.encode(value) : places.array());
    }

    @Nullable Object restore(long place) {
      if (place == NOWHERE) {
        return null;
      }
      byte[] stored = ParkedValues.ofTask().at(place);
      if (fields.isEmpty()) {
        return bytes.decode(stored);
      }
      ByteBuffer places = ByteBuffer.wrap(stored);
      InternalRow struct = new GenericInternalRow(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        struct.update(i, fields.get(i).restore(places.getLong()));
      }
      return struct;
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Parking that && type.equals(that.type);
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  @Override
  public String toString() {
    return "pqstream";
  }
}
