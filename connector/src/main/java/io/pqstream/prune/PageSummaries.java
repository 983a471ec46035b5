package io.pqstream.prune;

import io.pqstream.format.CorruptFileException;
import io.pqstream.format.PageLocations;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.ThriftStructs;
import io.pqstream.prune.Summary.Bounds;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnIndex;
import org.jspecify.annotations.Nullable;

/**
 * What each page of a chunk may hold: its column index. An index has no checksum, so it is believed
 * only if it agrees with itself, with the chunk's statistics and with the offset index.
 */
final class PageSummaries {
  private final ColumnIndex index;
  private final List<Summary> pages;

  private PageSummaries(ColumnIndex index, List<Summary> pages) {
    this.index = index;
    this.pages = pages;
  }

  /** Returns null for an index that deserves no trust. */
  static @Nullable PageSummaries parse(
      byte[] bytes, SchemaNode leaf, Summary chunk, TrustedStatistics trust) {
    ColumnIndex index = new ColumnIndex();
    try {
      ThriftStructs.read(index, bytes, 0, bytes.length);
    } catch (CorruptFileException e) {
      return null;
    }
    int count = index.getNull_pagesSize();
    if (index.getMin_valuesSize() != count
        || index.getMax_valuesSize() != count
        || (index.isSetNull_counts() && index.getNull_countsSize() != count)
        || (index.isSetNan_counts() && index.getNan_countsSize() != count)) {
      return null;
    }
    ValueOrder order = trust.followsOrder(leaf) ? ValueOrder.of(leaf) : ValueOrder.UNDEFINED;
    List<Summary> pages = new ArrayList<>(count);
    for (int page = 0; page < count; page++) {
      if (index.getNull_pages().get(page)) {
        // Writers have also used the flag for pages without statistics, or with only NaN.
        if (!chunk.mayHaveNull() || !index.isSetNull_counts()) {
          return null;
        }
        pages.add(Summary.ONLY_NULLS);
        continue;
      }
      long nulls = index.isSetNull_counts() ? index.getNull_counts().get(page) : -1;
      boolean noNaN = index.isSetNan_counts() && index.getNan_counts().get(page) == 0;
      Value min = order.decode(leaf, index.getMin_values().get(page));
      Value max = order.decode(leaf, index.getMax_values().get(page));
      if (min != null && max != null && min.compareTo(max) > 0) {
        return null;
      }
      pages.add(
          new Summary(
              chunk.mayHaveNull() && !trust.showsNoNull(leaf, nulls),
              true,
              chunk.mayHaveNaN() && !noNaN,
              Bounds.of(order, min, max)));
    }
    return reachBounds(pages, chunk.bounds()) ? new PageSummaries(index, pages) : null;
  }

  /** Some page must have room for the chunk's minimum, and some page for its maximum. */
  private static boolean reachBounds(List<Summary> pages, @Nullable Bounds chunk) {
    if (chunk == null) {
      return true;
    }
    boolean reachesMin = false;
    boolean reachesMax = false;
    for (Summary page : pages) {
      Bounds bounds = page.bounds();
      if (bounds != null) {
        reachesMin |= bounds.min().compareTo(chunk.min()) <= 0 || isCut(chunk.min(), bounds.min());
        reachesMax |= bounds.max().compareTo(chunk.max()) >= 0 || isCut(chunk.max(), bounds.max());
      } else if (page.mayHaveValue()) {
        return true;
      }
    }
    return reachesMin && reachesMax;
  }

  /** The chunk's bound may be a string that was cut shorter than the page's. */
  private static boolean isCut(Value ofChunk, Value ofPage) {
    return ofChunk instanceof Value.Bytes shorter
        && ofPage instanceof Value.Bytes longer
        && shorter.bytes().length < longer.bytes().length;
  }

  boolean allMayMatch(Predicate.Test test) {
    return pages.stream().allMatch(page -> page.mayMatch(test));
  }

  /** Returns the rows of the pages that may match, or null if the two indexes disagree. */
  @Nullable RowRanges matchingRows(Predicate.Test test, PageLocations locations) {
    if (locations.size() != pages.size()) {
      return null;
    }
    RowRanges rows = new RowRanges();
    for (int page = 0; page < pages.size(); page++) {
      long start = locations.firstRow(page);
      long end = locations.firstRow(page + 1);
      if (index.isSetNull_counts()) {
        long nulls = index.getNull_counts().get(page);
        if (pages.get(page).mayHaveValue() ? nulls > end - start : nulls != end - start) {
          return null;
        }
      }
      if (pages.get(page).mayMatch(test)) {
        rows.add(start, end);
      }
    }
    return rows;
  }
}
