package io.pqstream.read.convert;

import io.pqstream.format.Annotation;
import io.pqstream.format.Annotation.Simple;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.TimeRules;
import io.pqstream.read.convert.Conversion.ToBinaries;
import io.pqstream.read.convert.Conversion.ToInts;
import io.pqstream.read.convert.Conversion.ToLongs;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.apache.parquet.format.Type;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** Which leaves may be read as which Spark types, and how. */
public final class Conversions {
  private static final List<String> INTERVAL_PARTS = List.of("months", "days", "millis");

  private Conversions() {}

  /** Returns the conversion of a leaf to a type, or null if there is none. */
  public static @Nullable Conversion between(SchemaNode leaf, DataType type, TimeRules rules) {
    if (type instanceof DecimalType decimal) {
      return Decimals.to(decimal, leaf);
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return Times.timestamps(leaf, type instanceof TimestampNTZType, rules);
    }
    if (leaf.annotation() instanceof Annotation.Time time
        && (leaf.type() == Type.INT32 || leaf.type() == Type.INT64)
        && (type instanceof LongType || type.typeName().startsWith("time("))) {
      return Times.nanosOfDay(leaf, time);
    }
    return switch (leaf.type()) {
      case BOOLEAN -> type instanceof BooleanType ? ToInts.SAME : null;
      case INT32 -> fromInt32(leaf, type, rules);
      case INT64 ->
          type instanceof LongType || type instanceof DayTimeIntervalType ? ToLongs.SAME : null;
      case FLOAT -> fromFloats(ToInts.SAME, type);
      case DOUBLE -> type instanceof DoubleType ? ToLongs.SAME : null;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> fromBytes(leaf, type);
      case INT96 -> null;
    };
  }

  /** Returns the conversion to one named part of an INTERVAL leaf, or null if it has none such. */
  public static @Nullable Conversion intervalPart(SchemaNode leaf, String name) {
    int part = INTERVAL_PARTS.indexOf(name);
    return part >= 0 && isFixed(leaf, Simple.INTERVAL, 12)
        ? Numbers.unsignedIntAt(part * Integer.BYTES)
        : null;
  }

  private static @Nullable Conversion fromInt32(SchemaNode leaf, DataType type, TimeRules rules) {
    if (type instanceof IntegerType || type instanceof YearMonthIntervalType) {
      return ToInts.SAME;
    }
    if (type instanceof DateType) {
      return Times.days(rules);
    }
    if (type instanceof ByteType || type instanceof ShortType) {
      return Numbers.narrow(type.defaultSize() * Byte.SIZE);
    }
    boolean unsigned = leaf.annotation() instanceof Annotation.Int integer && !integer.signed();
    ToLongs longs = unsigned ? Numbers.WIDEN_UNSIGNED_INT : Numbers.WIDEN_INT;
    if (type instanceof LongType) {
      return longs;
    }
    return type instanceof DoubleType ? Numbers.integersToDoubles(longs) : null;
  }

  private static @Nullable Conversion fromFloats(ToInts floats, DataType type) {
    if (type instanceof FloatType) {
      return floats;
    }
    return type instanceof DoubleType ? Numbers.floatsToDoubles(floats) : null;
  }

  private static @Nullable Conversion fromBytes(SchemaNode leaf, DataType type) {
    if (type instanceof StringType && isFixed(leaf, Simple.UUID, 16)) {
      return Steps.mapBinaries(Conversions::uuidText);
    }
    if (type instanceof StringType || type instanceof BinaryType) {
      return ToBinaries.SAME;
    }
    return isFixed(leaf, Simple.FLOAT16, 2) ? fromFloats(Numbers.HALF_TO_FLOAT, type) : null;
  }

  private static boolean isFixed(SchemaNode leaf, Simple annotation, int width) {
    return leaf.annotation() == annotation
        && leaf.type() == Type.FIXED_LEN_BYTE_ARRAY
        && leaf.fixedWidth() == width;
  }

  private static byte[] uuidText(byte[] bytes) {
    ByteBuffer bits = ByteBuffer.wrap(bytes);
    return new UUID(bits.getLong(), bits.getLong()).toString().getBytes(StandardCharsets.US_ASCII);
  }
}
