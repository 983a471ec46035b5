package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.ValueOrder;
import io.pqstream.format.write.BoundOrder;
import io.pqstream.format.write.PageSummary;
import io.pqstream.format.write.ValueRange;
import org.jspecify.annotations.Nullable;

/**
 * What a table's manifest records of one leaf of a whole file. The footer cannot say it, since its
 * bounds are cut short and a chunk with a NaN has none.
 */
public final class ColumnTotals {
  private final BoundOrder order;
  private final int boundBytes;
  private long entries;
  private long nulls;
  private long nans;
  private long storedBytes;
  private @Nullable ValueRange extremes;
  private boolean lacksBounds;

  ColumnTotals(BoundOrder order, int boundBytes) {
    this.order = order;
    this.boundBytes = boundBytes;
  }

  void addPage(PageSummary page, PlainValues values) {
    entries += page.entries;
    nulls += page.nulls;
    ValueRange known = page.range;
    boolean floating = order.values() == ValueOrder.FLOATING;
    if (floating && known == null) {
      nans += PageRanges.countNans(values);
    }
    if (boundBytes > 0 && page.hasValues()) {
      boolean exact = known != null && !floating && known.min().isExact() && known.max().isExact();
      ValueRange range = exact ? known : PageRanges.extremes(values, order, boundBytes);
      widen(range);
    }
  }

  /** Tells whether the extremes must be values, which an index's bounds need not be. */
  boolean keepsWholeBounds() {
    return boundBytes == Integer.MAX_VALUE;
  }

  /** Takes a page of byte arrays that was copied, whose bounds may be looser than its values. */
  void addStoredPage(PageSummary page) {
    entries += page.entries;
    nulls += page.nulls;
    lacksBounds |= page.hasValues() && page.range == null;
    widen(boundBytes > 0 ? page.range : null);
  }

  private void widen(@Nullable ValueRange range) {
    if (range != null) {
      extremes = extremes == null ? range : extremes.union(range, order);
    }
  }

  void addStoredBytes(long bytes) {
    storedBytes += bytes;
  }

  /** Returns the number of values, with the nulls. */
  public long entries() {
    return entries;
  }

  public long nulls() {
    return nulls;
  }

  public long nans() {
    return nans;
  }

  /** Returns what the leaf's chunks take in the file. */
  public long storedBytes() {
    return storedBytes;
  }

  /**
   * Returns the least and the greatest value that is not NaN, or null if none is known. Of a byte
   * array, only the bytes that were asked for are sure to be there and right.
   */
  public @Nullable ValueRange extremes() {
    return lacksBounds ? null : extremes;
  }
}
