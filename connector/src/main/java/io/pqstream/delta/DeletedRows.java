package io.pqstream.delta;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The rows of one file that a scan must not return, in at most a bit for each row.
 *
 * <p>Delta's own bitmap can be asked only about one row at a time, which costs as much as decoding
 * that row. This one gives the runs within a batch or a row group.
 */
final class DeletedRows {
  private static final int BLOCK_ROWS = 1 << 16;

  private final boolean keepsOnlyMarked;

  /** The marks of each block that has any, by the block's first row. */
  private final Map<Long, BitSet> blocks = new HashMap<>();

  private long lastBlockStart = -1;
  private BitSet lastBlock = new BitSet();
  private long markCount;

  /** Takes the rows from {@code start} up to, and not including, {@code end}. */
  @FunctionalInterface
  interface RunConsumer {
    void accept(long start, long end);
  }

  /**
   * Starts with no row marked.
   *
   * @param keepsOnlyMarked whether the rows without a mark are the deleted ones, as in the change
   *     feed, which reads just the rows that a commit removed
   */
  DeletedRows(boolean keepsOnlyMarked) {
    this.keepsOnlyMarked = keepsOnlyMarked;
  }

  void mark(long row) {
    long blockStart = row & -BLOCK_ROWS;
    if (blockStart != lastBlockStart) {
      lastBlock = blocks.computeIfAbsent(blockStart, start -> new BitSet());
      lastBlockStart = blockStart;
    }
    lastBlock.set((int) (row - blockStart));
    markCount++;
  }

  /** Returns how many rows are marked, which is about the most runs that there can be. */
  long markCount() {
    return markCount;
  }

  boolean isEmpty() {
    return markCount == 0 && !keepsOnlyMarked;
  }

  /** Passes on the deleted rows from {@code from} up to {@code to}, in ascending runs. */
  void forEachRun(long from, long to, RunConsumer runs) {
    for (long base = from & -BLOCK_ROWS; base < to; base += BLOCK_ROWS) {
      BitSet marks = blocks.getOrDefault(base, new BitSet(0));
      int limit = (int) Math.min(BLOCK_ROWS, to - base);
      int start = next(marks, !keepsOnlyMarked, (int) Math.max(0, from - base), limit);
      while (start < limit) {
        int end = next(marks, keepsOnlyMarked, start, limit);
        runs.accept(base + start, base + end);
        start = next(marks, !keepsOnlyMarked, end, limit);
      }
    }
  }

  private static int next(BitSet marks, boolean marked, int from, int limit) {
    int found = marked ? marks.nextSetBit(from) : marks.nextClearBit(from);
    return found < 0 ? limit : Math.min(found, limit);
  }
}
