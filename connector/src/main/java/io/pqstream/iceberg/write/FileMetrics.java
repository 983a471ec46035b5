package io.pqstream.iceberg.write;

import io.pqstream.format.Annotation;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.write.Bound;
import io.pqstream.format.write.ValueRange;
import io.pqstream.write.ColumnTotals;
import io.pqstream.write.FileLayout;
import io.pqstream.write.ParquetFileWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Gathers what a manifest says of a file, by the rules of Iceberg's own Parquet writer. */
final class FileMetrics {
  private static final int LONGEST_CHARACTER = 4;

  /**
   * A field that has metrics.
   *
   * @param counted whether it has more than a size, which the parts of lists and maps do not
   * @param boundLength in characters or bytes, or 0 for no bounds
   */
  private record Measured(
      int id, Type type, SchemaNode leaf, boolean counted, int boundLength, ColumnTotals totals) {}

  private final List<Measured> fields = new ArrayList<>();

  /** Asks a writer that has no row yet for the totals that are needed. */
  FileMetrics(Schema schema, MetricsConfig config, FileLayout layout, ParquetFileWriter writer) {
    for (SchemaNode leaf : layout.template().schema().leaves()) {
      Integer id = fieldId(leaf);
      MetricsMode mode = id == null ? null : MetricsUtil.metricsMode(schema, config, id);
      if (id == null || mode == null || mode instanceof MetricsModes.None) {
        continue;
      }
      Type type = schema.findType(id);
      // Iceberg takes all but floating-point metrics from the statistics, which may be off.
      boolean counted =
          leaf.repetitionLevel() == 0
              && (isFloating(type) || layout.columns().get(leaf.leafIndex()).statistics());
      int length = counted && !type.isVariantType() ? boundLength(mode) : 0;
      ColumnTotals totals = writer.keepTotals(leaf, boundBytes(leaf, length));
      fields.add(new Measured(id, type, leaf, counted, length, totals));
    }
  }

  /** A variant is counted by its first leaf. */
  private static @Nullable Integer fieldId(SchemaNode leaf) {
    SchemaNode parent = Objects.requireNonNull(leaf.parent());
    return parent.annotation() == Annotation.Simple.VARIANT && leaf.name().equals("metadata")
        ? parent.fieldId()
        : leaf.fieldId();
  }

  private static int boundLength(MetricsMode mode) {
    if (mode instanceof MetricsModes.Truncate truncate) {
      return truncate.length();
    }
    return mode instanceof MetricsModes.Full ? Integer.MAX_VALUE : 0;
  }

  /** Leaves room for one character more, which tells that a value was cut. */
  private static int boundBytes(SchemaNode leaf, int length) {
    long bytes = Math.max(leaf.fixedWidth(), LONGEST_CHARACTER * (length + 1L));
    return length == 0 ? 0 : (int) Math.min(Integer.MAX_VALUE, bytes);
  }

  /** Returns the metrics of the finished file. */
  Metrics toMetrics(long rowCount) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lowers = new HashMap<>();
    Map<Integer, ByteBuffer> uppers = new HashMap<>();
    Map<Integer, Type> types = new HashMap<>();
    for (Measured field : fields) {
      ColumnTotals totals = field.totals();
      if (!field.type().isVariantType()) {
        sizes.put(field.id(), totals.storedBytes());
      }
      if (field.counted()) {
        values.put(field.id(), totals.entries());
        nulls.put(field.id(), totals.nulls());
        if (isFloating(field.type())) {
          nans.put(field.id(), totals.nans());
        }
      }
      if (field.boundLength() > 0) {
        types.put(field.id(), field.type());
      }
      ValueRange range = totals.extremes();
      if (range != null) {
        lowers.compute(field.id(), (id, none) -> bound(field, range.min(), /* upper= */ false));
        uppers.compute(field.id(), (id, none) -> bound(field, range.max(), /* upper= */ true));
      }
    }
    return new Metrics(rowCount, sizes, values, nulls, nans, lowers, uppers, types);
  }

  /**
   * Returns null for an upper bound that cannot be cut. Most types are serialized as in Parquet.
   */
  private static @Nullable ByteBuffer bound(Measured field, Bound extreme, boolean upper) {
    ByteBuffer bytes = ByteBuffer.wrap(extreme.bytes().clone());
    int length = field.boundLength();
    return switch (field.type().typeId()) {
      case STRING -> {
        String text = new String(extreme.bytes(), StandardCharsets.UTF_8);
        yield Conversions.toByteBuffer(
            field.type(),
            upper
                ? UnicodeUtil.truncateStringMax(text, length)
                : UnicodeUtil.truncateStringMin(text, length));
      }
      case BINARY ->
          upper
              ? BinaryUtil.truncateBinaryMax(bytes, length)
              : BinaryUtil.truncateBinaryMin(bytes, length);
      case DECIMAL ->
          Conversions.toByteBuffer(
              field.type(),
              new BigDecimal(
                  unscaled(field.leaf().type(), bytes),
                  ((Types.DecimalType) field.type()).scale()));
      default -> bytes;
    };
  }

  private static BigInteger unscaled(PhysicalType type, ByteBuffer bytes) {
    return switch (type) {
      case INT32 -> BigInteger.valueOf(bytes.order(ByteOrder.LITTLE_ENDIAN).getInt());
      case INT64 -> BigInteger.valueOf(bytes.order(ByteOrder.LITTLE_ENDIAN).getLong());
      default -> new BigInteger(ByteBuffers.toByteArray(bytes));
    };
  }

  private static boolean isFloating(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }
}
