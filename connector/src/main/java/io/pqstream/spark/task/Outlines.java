package io.pqstream.spark.task;

import io.pqstream.read.type.ColumnType;
import io.pqstream.spark.vector.ComputedVector;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The columns of which a query needs only the length, a short prefix or whether they are null. The
 * scan gives a short stand-in for each value, of the column's own type.
 */
public final class Outlines {
  /** The option {@code PREFIX + column} gives the bytes of the prefix, or {@link #NULLS_ONLY}. */
  public static final String OPTION_PREFIX = "pqstream.outline.";

  /** Asks for an empty value in the place of each that is not null. */
  public static final int NULLS_ONLY = -1;

  private static final String METADATA = "pqstream.outline";

  private Outlines() {}

  /** Returns a schema whose fields say what the options ask of them. */
  static StructType mark(StructType schema, Map<String, String> options) {
    StructField[] fields = schema.fields().clone();
    for (int i = 0; i < fields.length; i++) {
      String prefix = options.get(OPTION_PREFIX + fields[i].name());
      if (prefix != null) {
        Metadata marked =
            new MetadataBuilder()
                .withMetadata(fields[i].metadata())
                .putLong(METADATA, Long.parseLong(prefix))
                .build();
        fields[i] = new StructField(fields[i].name(), fields[i].dataType(), true, marked);
      }
    }
    return new StructType(fields);
  }

  /** Returns what the reader is asked for in the place of a marked field, or null for another. */
  static @Nullable ColumnType typeOf(StructField field) {
    if (!field.metadata().contains(METADATA)) {
      return null;
    }
    int prefix = (int) field.metadata().getLong(METADATA);
    return prefix == NULLS_ONLY ? ColumnType.Simple.PRESENCE : new ColumnType.Outline(prefix);
  }

  /** Returns the stand-ins for a batch of whole values, which Spark's own reader gives. */
  static ColumnVector ofWhole(StructField field, ColumnVector values, IntSupplier rowCount) {
    if (!(typeOf(field) instanceof ColumnType.Outline outline)) {
      return values;
    }
    return bytes(
        field,
        values,
        rowCount,
        row -> {
          byte[] value = values.getBinary(row);
          return outline.of(value, 0, value.length);
        });
  }

  /** Returns the stand-ins for a batch of which only the nulls were read. */
  static ColumnVector ofNulls(StructField field, ColumnVector nulls, IntSupplier rowCount) {
    return bytes(field, nulls, rowCount, row -> new byte[0]);
  }

  private static ColumnVector bytes(
      StructField field, ColumnVector nulls, IntSupplier rowCount, IntFunction<byte[]> values) {
    boolean text = field.dataType() instanceof StringType;
    return new ComputedVector(
        field.dataType(),
        rowCount,
        nulls::isNullAt,
        row -> text ? UTF8String.fromBytes(values.apply(row)) : values.apply(row));
  }
}
