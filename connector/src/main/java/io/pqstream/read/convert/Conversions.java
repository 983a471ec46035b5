package io.pqstream.read.convert;

import io.pqstream.format.Annotation;
import io.pqstream.format.Annotation.Simple;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.convert.Conversion.ToBinaries;
import io.pqstream.read.convert.Conversion.ToInts;
import io.pqstream.read.convert.Conversion.ToLongs;
import io.pqstream.read.type.TimeRules;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** Which leaves may be read as which Spark types, and how. */
public final class Conversions {
  private static final List<String> INTERVAL_PARTS = List.of("months", "days", "millis");

  private static final Pattern NANOS_TIMESTAMP = Pattern.compile("timestamp_(ltz|ntz)\\(\\d\\)");

  /** Types go by the names of their classes, since Spark 3.5 lacks some. */
  private static final Pattern KNOWN =
      Pattern.compile(
          "(Boolean|Byte|Short|Integer|Long|Float|Double|Decimal|String|Char|Varchar|Binary|Date|Time"
              + "|Timestamp(NTZ|LTZNanos|NTZNanos)?|(YearMonth|DayTime|Calendar)Interval"
              + "|Null|Struct|Array|Map|Variant)Type\\$?");

  /** One child of a vector, and how a leaf fills it. */
  public record Part(DataType type, Conversion conversion) {}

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
        && (leaf.type() == PhysicalType.INT32 || leaf.type() == PhysicalType.INT64)
        && (type instanceof LongType || isTimeOfDay(type))) {
      return Times.nanosOfDay(leaf, time, truncates(leaf, type) ? resolution(type) : 1);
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

  /**
   * Returns the children of the vector for a type that is made of several parts of one leaf, or
   * nothing if the leaf and the type are no such pair.
   */
  public static List<Part> parts(SchemaNode leaf, DataType type) {
    if (type instanceof StructType struct && isFixed(leaf, Simple.INTERVAL, 12)) {
      return intervalParts(struct);
    }
    if (NANOS_TIMESTAMP.matcher(type.typeName()).matches()
        && leaf.type() == PhysicalType.INT64
        && leaf.annotation() instanceof Annotation.Timestamp stored
        && stored.unit() == TimeUnit.NANOSECONDS) {
      return List.of(
          new Part(DataTypes.LongType, Times.FLOOR_NANOS),
          new Part(DataTypes.ShortType, Times.nanosOfMicrosecond(resolution(type))));
    }
    return List.of();
  }

  /** Tells whether a time of day is read with fewer digits than it is stored with. */
  public static boolean truncates(SchemaNode leaf, DataType type) {
    return leaf.annotation() instanceof Annotation.Time time
        && isTimeOfDay(type)
        && resolution(type) > time.unit().toNanos(1);
  }

  /** Tells a type that this code can read, from some leaf or group, from a newer one. */
  public static boolean knows(DataType type) {
    return KNOWN.matcher(type.getClass().getSimpleName()).matches();
  }

  private static List<Part> intervalParts(StructType struct) {
    List<Part> parts = new ArrayList<>();
    for (StructField field : struct.fields()) {
      int part = INTERVAL_PARTS.indexOf(field.name().toLowerCase(Locale.ROOT));
      if (part < 0 || !(field.dataType() instanceof LongType)) {
        return List.of();
      }
      parts.add(new Part(field.dataType(), Numbers.unsignedIntAt(part * Integer.BYTES)));
    }
    return parts;
  }

  private static boolean isTimeOfDay(DataType type) {
    return type.typeName().startsWith("time(");
  }

  /** Returns the nanoseconds of the last digit of a type such as {@code time(3)}. */
  private static long resolution(DataType type) {
    String name = type.typeName();
    int digits = name.charAt(name.length() - 2) - '0';
    return (long) Math.pow(10, 9 - digits);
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
      return Mappings.mapBinaries(Conversions::uuidText);
    }
    if (type instanceof StringType || type instanceof BinaryType) {
      return ToBinaries.SAME;
    }
    return isFixed(leaf, Simple.FLOAT16, 2) ? fromFloats(Numbers.HALF_TO_FLOAT, type) : null;
  }

  private static boolean isFixed(SchemaNode leaf, Simple annotation, int width) {
    return leaf.annotation() == annotation
        && leaf.type() == PhysicalType.FIXED_LEN_BYTE_ARRAY
        && leaf.fixedWidth() == width;
  }

  private static byte[] uuidText(byte[] bytes) {
    ByteBuffer bits = ByteBuffer.wrap(bytes);
    return new UUID(bits.getLong(), bits.getLong()).toString().getBytes(StandardCharsets.US_ASCII);
  }
}
