package io.pqstream.prune;

import io.pqstream.format.Annotation;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.prune.Summary.Bounds;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Decides how much of a footer's statistics to believe. */
final class TrustedStatistics {
  /** 1582-10-15 and 1900-01-01, from which all writers count days and instants alike. */
  private static final long FIRST_AGREED_DAY = -141_427;

  private static final long FIRST_AGREED_SECOND = -2_208_988_800L;

  private final Footer footer;

  /** The writer that the footer names, whose faults count even where its virtues do not. */
  private final Writer named;

  private final Writer writer;
  private final boolean anyWriter;

  /** If {@code anyWriter}, what the footer says of its writer need not hold for its row groups. */
  TrustedStatistics(Footer footer, boolean anyWriter) {
    this.footer = footer;
    this.named = Writer.of(footer);
    this.writer = anyWriter ? Writer.UNKNOWN : named;
    this.anyWriter = anyWriter;
  }

  Summary summarize(int rowGroup, SchemaNode leaf) {
    ColumnMetaData chunk = footer.thriftChunk(rowGroup, leaf);
    Statistics statistics = chunk.getStatistics();
    boolean nullable = leaf.definitionLevel() > 0;
    boolean floating = ValueOrder.of(leaf) == ValueOrder.FLOATING;
    if (statistics == null) {
      return new Summary(nullable, true, floating, null);
    }
    Bounds bounds = bounds(leaf, chunk, statistics);
    long nulls = statistics.isSetNull_count() ? statistics.getNull_count() : -1;
    long rows = footer.rowGroups().get(rowGroup).getNum_rows();
    if (nullable && nulls == rows && nulls == chunk.getNum_values() && bounds == null) {
      return Summary.ONLY_NULLS;
    }
    boolean noNaN =
        statistics.isSetNan_count()
            ? statistics.getNan_count() == 0
            : bounds != null && statistics.isSetMax_value() && writer.ranksNaNHighest();
    return new Summary(nullable && !showsNoNull(leaf, nulls), true, floating && !noNaN, bounds);
  }

  boolean showsNoNull(SchemaNode leaf, long nullCount) {
    return nullCount == 0 && writer.countsEveryNull(leaf);
  }

  /** Tells whether {@code min_value}, {@code max_value} and the column index follow the order. */
  boolean followsOrder(SchemaNode leaf) {
    ValueOrder order = ValueOrder.of(leaf);
    if (order == ValueOrder.UNDEFINED || writer.misorders(order)) {
      return false;
    }
    List<ColumnOrder> declared = footer.metadata().getColumn_orders();
    if (declared == null || declared.size() != footer.schema().leaves().size()) {
      return isSigned(leaf)
          || (order == ValueOrder.BYTES && (anyWriter || writer.ordersStringsUnannounced()));
    }
    ColumnOrder stated = declared.get(leaf.leafIndex());
    boolean known =
        stated.isSetTYPE_ORDER()
            || (stated.isSetIEEE_754_TOTAL_ORDER() && order == ValueOrder.FLOATING);
    return known && (!anyWriter || isSigned(leaf) || order == ValueOrder.BYTES);
  }

  private @Nullable Bounds bounds(SchemaNode leaf, ColumnMetaData chunk, Statistics statistics) {
    boolean current = statistics.isSetMin_value() && statistics.isSetMax_value();
    ByteBuffer min = current ? statistics.min_value : statistics.min;
    ByteBuffer max = current ? statistics.max_value : statistics.max;
    boolean maybeCategorical = anyWriter ? !current : writer.misordersDictionaries();
    boolean hasDictionary = hasDictionary(chunk);
    if (min == null
        || max == null
        || (maybeCategorical && hasDictionary)
        || named.mayMissValues(leaf, hasDictionary)) {
      return null;
    }
    // The deprecated fields were compared as signed. Equal bounds hold under any order.
    boolean sound =
        current
            ? followsOrder(leaf)
            : isSigned(leaf) || (min.equals(max) && !writer.mayGarbleBinaryBounds());
    if (!sound) {
      return null;
    }
    ValueOrder order = ValueOrder.of(leaf);
    Bounds bounds = Bounds.of(order, order.decode(leaf, min), order.decode(leaf, max));
    // What a NaN does to the bounds of the values beside it depends on the writer.
    return bounds != null
            && anyWriter
            && (order == ValueOrder.FLOATING || dependsOnCalendar(leaf, bounds.min()))
        ? null
        : bounds;
  }

  /** Tells whether the leaf's order is that of a signed comparison of its physical type. */
  private static boolean isSigned(SchemaNode leaf) {
    return switch (leaf.type()) {
      case BOOLEAN, FLOAT, DOUBLE -> true;
      case INT32, INT64 -> ValueOrder.of(leaf) == ValueOrder.SIGNED;
      default -> false;
    };
  }

  private static boolean hasDictionary(ColumnMetaData chunk) {
    return chunk.getEncodings().contains(Encoding.PLAIN_DICTIONARY)
        || chunk.getEncodings().contains(Encoding.RLE_DICTIONARY);
  }

  private static boolean dependsOnCalendar(SchemaNode leaf, Value min) {
    if (leaf.annotation() instanceof Annotation.Timestamp timestamp) {
      long first = timestamp.unit().convert(FIRST_AGREED_SECOND, TimeUnit.SECONDS);
      return min.compareTo(Value.of(first)) < 0;
    }
    return leaf.annotation() == Annotation.Simple.DATE
        && min.compareTo(Value.of(FIRST_AGREED_DAY)) < 0;
  }
}
