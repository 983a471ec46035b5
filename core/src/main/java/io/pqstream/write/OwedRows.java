package io.pqstream.write;

import io.pqstream.prune.RowRanges;
import java.util.ArrayDeque;
import java.util.List;

/**
 * The last rows of a column that is being written, which still lie in other files. They are taken
 * when the row group ends, so that their pages go straight to the output.
 */
final class OwedRows {
  /** Each run keeps the footer of its file. */
  private static final int MOST_RUNS = 256;

  /** Some rows of one chunk. */
  record Run(StoredChunk chunk, RowRanges rows) {}

  private final ArrayDeque<Run> runs = new ArrayDeque<>(0);
  private Size size = Size.NONE;
  private long pages;

  /** Adds the rows from {@code start} up to {@code end}, which count as this size and pages. */
  @SuppressWarnings("ReferenceEquality")
  void add(StoredChunk chunk, long start, long end, Size more, long morePages) {
    Run last = runs.peekLast();
    if (last != null && last.chunk == chunk && last.rows.end(last.rows.size() - 1) <= start) {
      last.rows.add(start, end);
    } else {
      runs.add(new Run(chunk, RowRanges.of(start, end)));
    }
    size = size.plus(more);
    pages += morePages;
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  boolean isFull() {
    return runs.size() >= MOST_RUNS;
  }

  Size size() {
    return size;
  }

  long pages() {
    return pages;
  }

  /** Returns the runs, and forgets them. */
  List<Run> takeAll() {
    List<Run> all = List.copyOf(runs);
    runs.clear();
    size = Size.NONE;
    pages = 0;
    return all;
  }
}
