package io.pqstream.read;

import io.pqstream.codec.Decompressors;
import io.pqstream.format.Footer;
import io.pqstream.format.PageHeaderReader;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.MemoryBudget;
import io.pqstream.memory.Workspace;
import io.pqstream.read.filter.BoundCondition;
import io.pqstream.read.page.PageContext;
import io.pqstream.read.page.ReadCounters;
import io.pqstream.read.plan.BudgetShares;
import io.pqstream.read.type.Column;
import io.pqstream.read.type.ColumnType;
import io.pqstream.read.values.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one task keeps from file to file: options, filters, codecs, scratch and counters. */
public final class ReadContext implements Closeable {
  private static final long SMALLEST_AUTOMATIC_BUDGET = 32L << 20;

  /** An ordinary page and dictionary of 1 MiB each, and a leaf's part of the batch. */
  private static final long USEFUL_BYTES_OF_A_LEAF = 3L << 20;

  private final ReadOptions options;
  private final long room;
  private final PageContext pages;
  private @Nullable BoundCondition lastCondition;

  /** Works within what is left of the workspace's budget. The caller closes the workspace. */
  public ReadContext(Workspace workspace, ReadOptions options) {
    this(workspace, options, workspace.budget().available());
  }

  /** Works within {@code bytes}, or a quarter of the workspace's budget if that is more. */
  public ReadContext(Workspace workspace, ReadOptions options, long bytes) {
    MemoryBudget budget = workspace.budget();
    this.options = options;
    this.room = Math.max(bytes, budget.limit() / 4);
    this.pages =
        new PageContext(
            workspace,
            new Decompressors(workspace),
            new PageHeaderReader(),
            new Scratch(budget),
            options.checksums(),
            BudgetShares.largestResidentPage(room),
            new ReadCounters());
  }

  /** Returns the budget in which ordinary files with these columns are read without spilling. */
  public static long usefulBudget(List<Column> requested) {
    return usefulBudget(new ColumnType.Struct(requested).leafCount());
  }

  public static long usefulBudget(long leaves) {
    return Math.max(SMALLEST_AUTOMATIC_BUDGET, leaves * USEFUL_BYTES_OF_A_LEAF);
  }

  public ReadCounters counters() {
    return pages.counters();
  }

  ReadOptions options() {
    return options;
  }

  public PageContext pages() {
    return pages;
  }

  /** Like {@link ScanRequest#bind}, but files that store its columns alike share a condition. */
  public BoundRequest bind(ScanRequest request, Footer footer) {
    BoundRequest bound = request.bind(footer).sharing(lastCondition);
    lastCondition = bound.condition();
    return bound;
  }

  public MemoryBudget budget() {
    return pages.budget();
  }

  public BudgetShares shares(int leaves) {
    return BudgetShares.of(room, leaves);
  }

  @Override
  public void close() throws IOException {
    Closeables.closeAll(List.of(pages.decompressors(), pages.scratch()));
  }
}
