package io.pqstream.spark.write;

import io.pqstream.read.type.ColumnType;
import io.pqstream.spark.shim.CompoundValues;
import io.pqstream.spark.types.ReaderTypes;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.write.ParquetFileWriter;
import io.pqstream.write.RowWriter;
import io.pqstream.write.ValueRules;
import io.pqstream.write.VectorBuilder;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of one field of Spark's rows into slots of a vector. Those of unsafe rows and
 * arrays are read in place, so that the usual types allocate nothing.
 */
public final class SparkRows {
  /** Adds the values of a type that Spark 3.5 does not have, in the form that the file stores. */
  @FunctionalInterface
  public interface Converter {
    void add(Object value, VectorBuilder into);
  }

  private enum Kind {
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    DECIMAL,
    STRUCT,
    ARRAY,
    MAP,
    CONVERTED
  }

  private final DataType type;
  private final Kind kind;
  private final SparkRows[] children;
  private final @Nullable Converter converter;

  private SparkRows(DataType declared, Function<DataType, Converter> converters) {
    type = TypeTrees.stored(declared);
    kind = kindOf(type);
    children =
        TypeTrees.children(type).stream()
            .map(child -> new SparkRows(child, converters))
            .toArray(SparkRows[]::new);
    converter = kind == Kind.CONVERTED ? converters.apply(type) : null;
  }

  /** Returns what writes rows of {@code schema} to a file that stores its fields in that order. */
  public static RowWriter<InternalRow> writer(
      ParquetFileWriter file,
      StructType schema,
      ValueRules rules,
      Function<DataType, Converter> converters) {
    return new RowWriter<>(
        file, ReaderTypes.columns(schema), rules, new SparkRows(schema, converters)::addField);
  }

  /**
   * The same for a file that has no old calendar, and no type newer than Spark 3.5 but variants.
   */
  public static RowWriter<InternalRow> writer(ParquetFileWriter file, StructType schema) {
    return writer(file, schema, ValueRules.UNCHANGED, variant -> SparkRows::addVariant);
  }

  private static void addVariant(Object variant, VectorBuilder into) {
    into.child(0).addBytes((byte[]) CompoundValues.part(variant, 0));
    into.child(1).addBytes((byte[]) CompoundValues.part(variant, 1));
    into.addStruct();
  }

  private static Kind kindOf(DataType type) {
    ColumnType read = ReaderTypes.of(type);
    if (read instanceof ColumnType.Simple simple) {
      return switch (simple) {
        case BOOLEAN -> Kind.BOOLEAN;
        case BYTE -> Kind.BYTE;
        case SHORT -> Kind.SHORT;
        case INT, DATE, MONTHS -> Kind.INT;
        case LONG, TIMESTAMP, LOCAL_TIMESTAMP, MICROSECONDS -> Kind.LONG;
        case FLOAT -> Kind.FLOAT;
        case DOUBLE -> Kind.DOUBLE;
        case STRING -> Kind.STRING;
        case BINARY -> Kind.BINARY;
        default -> Kind.CONVERTED;
      };
    } else if (type instanceof StructType) {
      return Kind.STRUCT;
    } else if (type instanceof ArrayType) {
      return Kind.ARRAY;
    } else if (type instanceof MapType) {
      return Kind.MAP;
    }
    return type instanceof DecimalType ? Kind.DECIMAL : Kind.CONVERTED;
  }

  private void addField(InternalRow row, int column, VectorBuilder into) {
    if (row instanceof PassedRow passed) {
      children[column].add(passed.holderOf(column), passed.ordinalOf(column), into);
    } else {
      children[column].add(row, column, into);
    }
  }

  private void addFields(InternalRow row, VectorBuilder into) {
    for (int i = 0; i < children.length; i++) {
      children[i].add(row, i, into.child(i));
    }
  }

  private void add(SpecializedGetters from, int i, VectorBuilder into) {
    if (from.isNullAt(i)) {
      into.addNull();
      return;
    }
    switch (kind) {
      case BOOLEAN -> into.addInt(from.getBoolean(i) ? 1 : 0);
      case BYTE -> into.addInt(from.getByte(i));
      case SHORT -> into.addInt(from.getShort(i));
      case INT -> into.addInt(from.getInt(i));
      case LONG -> into.addLong(from.getLong(i));
      case FLOAT -> into.addInt(Float.floatToRawIntBits(from.getFloat(i)));
      case DOUBLE -> into.addLong(Double.doubleToRawLongBits(from.getDouble(i)));
      case STRING, BINARY -> addBytes(from, i, into);
      case DECIMAL -> addDecimal(from, i, into);
      default -> addCompound(from, i, into);
    }
  }

  private void addCompound(SpecializedGetters from, int i, VectorBuilder into) {
    if (converter != null) {
      converter.add(from.get(i, type), into);
    } else if (kind == Kind.STRUCT) {
      into.addStruct();
      addFields(from.getStruct(i, children.length), into);
    } else if (kind == Kind.ARRAY) {
      addCollection(from.getArray(i), null, into);
    } else {
      MapData map = from.getMap(i);
      addCollection(map.keyArray(), map.valueArray(), into);
    }
  }

  private void addCollection(ArrayData elements, @Nullable ArrayData values, VectorBuilder into) {
    int count = elements.numElements();
    if (into.addCollection(count)) {
      addElements(elements, values, 0, count, into);
    } else {
      into.defer(count, (i, piece) -> addElements(elements, values, i, i + 1, piece));
    }
  }

  private void addElements(
      ArrayData elements, @Nullable ArrayData values, int from, int to, VectorBuilder into) {
    for (int part = 0; part < children.length; part++) {
      ArrayData array = part == 0 || values == null ? elements : values;
      SparkRows child = children[part];
      VectorBuilder builder = into.child(part);
      for (int i = from; i < to; i++) {
        child.add(array, i, builder);
      }
    }
  }

  /**
   * In the unsafe formats, a field of variable length holds its value's offset and length, and the
   * value is padded to whole words.
   */
  private void addBytes(SpecializedGetters from, int i, VectorBuilder into) {
    if (from instanceof UnsafeRow row) {
      long slot = row.getLong(i);
      addMemory(
          row.getBaseObject(),
          row.getBaseOffset() + (slot >> 32),
          (int) slot,
          /* isPadded= */ true,
          into);
    } else if (from instanceof UnsafeArrayData array) {
      long slot = array.getLong(i);
      addMemory(
          array.getBaseObject(),
          array.getBaseOffset() + (slot >> 32),
          (int) slot,
          /* isPadded= */ true,
          into);
    } else if (kind == Kind.STRING) {
      UTF8String text = from.getUTF8String(i);
      addMemory(
          text.getBaseObject(), text.getBaseOffset(), text.numBytes(), /* isPadded= */ false, into);
    } else {
      into.addBytes(from.getBinary(i));
    }
  }

  private static void addMemory(
      Object base, long address, int length, boolean isPadded, VectorBuilder into) {
    int start = into.addBlank(length);
    if (start >= 0 && isPadded && length <= VectorBuilder.ALWAYS_COPIED) {
      // The builder's array has slack for the last word, and a call would cost more than the copy.
      byte[] target = into.array();
      for (int done = 0; done < length; done += Long.BYTES) {
        Platform.putLong(
            target,
            (long) Platform.BYTE_ARRAY_OFFSET + start + done,
            Platform.getLong(base, address + done));
      }
    } else if (start >= 0) {
      copy(base, address, into.array(), start, length);
    } else {
      into.borrow(length, (target, offset) -> copy(base, address, target, offset, length));
    }
  }

  private static void copy(Object base, long address, byte[] target, int offset, int length) {
    Platform.copyMemory(base, address, target, (long) Platform.BYTE_ARRAY_OFFSET + offset, length);
  }

  private void addDecimal(SpecializedGetters from, int i, VectorBuilder into) {
    int digits = ((DecimalType) type).precision();
    int scale = ((DecimalType) type).scale();
    if (digits > ColumnType.Decimal.LONG_DIGITS) {
      into.addBytes(
          from.getDecimal(i, digits, scale).toJavaBigDecimal().unscaledValue().toByteArray());
    } else if (from instanceof UnsafeRow || from instanceof UnsafeArrayData) {
      into.addLong(from.getLong(i));
    } else {
      into.addLong(from.getDecimal(i, digits, scale).toUnscaledLong());
    }
  }
}
