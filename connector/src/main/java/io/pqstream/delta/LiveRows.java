package io.pqstream.delta;

import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.prune.RowRanges;
import io.pqstream.read.plan.RowSelection;
import java.util.List;

/**
 * Selects a file's rows around those deleted rows that are cheaper to pass over than to decode.
 * Scattered small rows are decoded, and the plan drops them by their flag.
 */
final class LiveRows implements RowSelection {
  /** From this many bytes to a row in one column, passing over a row always beats decoding it. */
  private static final int LARGE_ROW_BYTES = 256;

  /** Gaps this far apart cost next to nothing, and may hold large values that a mean hides. */
  private static final int ROWS_BETWEEN_RARE_GAPS = 256;

  /** Of small rows, a run of this many is worth a gap however many others there are. */
  private static final int LONG_RUN = 64;

  private final DeletedRows deleted;
  private final int shortestGap;

  /** Leaves out every run of at least {@code shortestGap} deleted rows. */
  LiveRows(DeletedRows deleted, int shortestGap) {
    this.deleted = deleted;
    this.shortestGap = shortestGap;
  }

  /** Chooses the gaps that pay in a scan of these leaves. */
  static LiveRows of(DeletedRows deleted, Footer footer, List<SchemaNode> leaves) {
    long rows = 0;
    boolean largeRows = false;
    for (int group = 0; group < footer.rowGroupCount(); group++) {
      rows += footer.rowCount(group);
      largeRows = largeRows || hasLargeRows(footer, group, leaves);
    }
    boolean rare = deleted.markCount() <= rows / ROWS_BETWEEN_RARE_GAPS;
    return new LiveRows(deleted, largeRows || rare ? 1 : LONG_RUN);
  }

  private static boolean hasLargeRows(Footer footer, int group, List<SchemaNode> leaves) {
    long rows = footer.rowCount(group);
    return rows > 0
        && leaves.stream()
            .anyMatch(
                leaf -> footer.chunk(group, leaf).uncompressedSize() / rows >= LARGE_ROW_BYTES);
  }

  @Override
  public RowRanges within(long firstRow, long rowCount) {
    RowRanges live = new RowRanges();
    long[] liveFrom = {0};
    deleted.forEachRun(
        firstRow,
        firstRow + rowCount,
        (start, end) -> {
          if (end - start >= shortestGap) {
            live.add(liveFrom[0], start - firstRow);
            liveFrom[0] = end - firstRow;
          }
        });
    live.add(liveFrom[0], rowCount);
    return live;
  }
}
