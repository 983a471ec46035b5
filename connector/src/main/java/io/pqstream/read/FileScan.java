package io.pqstream.read;

import io.pqstream.format.Annotation;
import io.pqstream.format.ByteRange;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FileSource;
import io.pqstream.memory.Account;
import io.pqstream.memory.Closeables;
import io.pqstream.prune.Predicate;
import io.pqstream.read.bind.Field;
import io.pqstream.read.bind.Projection;
import io.pqstream.read.filter.FilterTranslation;
import io.pqstream.read.filter.RowFilter;
import io.pqstream.read.plan.BudgetShares;
import io.pqstream.read.plan.ChunkFetcher;
import io.pqstream.read.plan.ExpectedUse;
import io.pqstream.read.plan.FileSupport;
import io.pqstream.read.plan.RowGroupSharing;
import io.pqstream.read.plan.ScanPlanner;
import io.pqstream.read.plan.ScanPlanner.PlannedGroup;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split of one file as batches, in the task's budget plus one row.
 *
 * <p>It may drop rows that the filters reject, and never drops one that they accept. A batch's
 * vectors are valid until the next call of {@link #next}.
 */
public final class FileScan implements Closeable {
  private final FileSource file;
  private final Footer footer;
  private final Account indexes;
  private final List<PlannedGroup> plan;
  private final BatchReader batches;
  private final ChunkFetcher fetcher;
  private int groupsStarted;

  private FileScan(
      FileSource file,
      Footer footer,
      Account indexes,
      List<PlannedGroup> plan,
      BatchReader batches,
      ChunkFetcher fetcher) {
    this.file = file;
    this.footer = footer;
    this.indexes = indexes;
    this.plan = plan;
    this.batches = batches;
    this.fetcher = fetcher;
  }

  /**
   * Plans the scan of a split. The caller closes {@code file}, after the scan.
   *
   * @throws UnsupportedFileException if only Spark's reader can read these columns of the file
   */
  public static FileScan open(
      ReadContext context,
      FileSource file,
      Footer footer,
      Projection projection,
      List<Filter> filters,
      ByteRange split)
      throws IOException {
    long pieceBytes =
        context.options().splitRowGroups() ? RowGroupSharing.USUAL_PIECE_BYTES : Long.MAX_VALUE;
    return open(context, file, footer, projection, filters, split, pieceBytes);
  }

  static FileScan open(
      ReadContext context,
      FileSource file,
      Footer footer,
      Projection projection,
      List<Filter> filters,
      ByteRange split,
      long pieceBytes)
      throws IOException {
    List<SchemaNode> leaves = projection.leaves().stream().map(Field.Primitive::node).toList();
    Account indexes = new Account(context.budget());
    boolean opened = false;
    try {
      FileSupport.require(footer, leaves);
      Predicate predicate =
          FilterTranslation.toPredicate(filters, projection, projection.timeRules());
      List<PlannedGroup> plan =
          new ScanPlanner(context, footer, file, leaves, indexes)
              .plan(predicate, split, pieceBytes);
      BudgetShares shares = context.shares(leaves.size());
      if (file.isRemote()) {
        int batchSize = context.options().batchSize();
        shares = shares.lendingToReadAhead(ExpectedUse.of(footer, leaves, plan, batchSize));
      }
      BatchReader batches =
          new BatchReader(context, shares, projection, rowFilter(context, projection, filters));
      ChunkFetcher fetcher = new ChunkFetcher(context, shares, file, footer, leaves, plan);
      opened = true;
      return new FileScan(file, footer, indexes, plan, batches, fetcher);
    } catch (CorruptFileException e) {
      throw e.in(file.name());
    } finally {
      if (!opened) {
        indexes.close();
      }
    }
  }

  private static @Nullable RowFilter rowFilter(
      ReadContext context, Projection projection, List<Filter> filters) {
    return context.options().filterRows() && !filters.isEmpty()
        ? RowFilter.of(
            filters,
            projection.requested(),
            ordinal -> projection.fields().get(ordinal) instanceof Field.Primitive)
        : null;
  }

  /** Returns why some column of a file needs Spark's reader, or null if every one streams. */
  public static @Nullable String whyUnsupported(Footer footer) {
    for (SchemaNode leaf : footer.schema().leaves()) {
      for (SchemaNode node = leaf, parent; (parent = node.parent()) != null; node = parent) {
        if (parent.annotation() == Annotation.Simple.VARIANT && node.name().equals("typed_value")) {
          return "its column " + parent + " is a shredded variant";
        }
      }
    }
    try {
      FileSupport.require(footer, footer.schema().leaves());
      return null;
    } catch (UnsupportedFileException e) {
      return e.getMessage();
    }
  }

  /** Reads the next batch, which has at least one row, or returns false at the end. */
  public boolean next() throws IOException {
    if (batches.rowCount() > 0) {
      // A small limit never asks for a second batch.
      fetcher.widen();
    }
    try {
      while (!batches.next()) {
        if (groupsStarted == plan.size()) {
          return false;
        }
        batches.start(file.name(), footer, plan.get(groupsStarted++), fetcher);
      }
      return true;
    } catch (CorruptFileException e) {
      throw e.in("row group " + plan.get(groupsStarted - 1).index()).in(file.name());
    }
  }

  public int rowCount() {
    return batches.rowCount();
  }

  /** Returns the vector of a requested column. It is the same object for every batch. */
  public ColumnVector column(int ordinal) {
    return batches.column(ordinal);
  }

  /** Returns the position in the file of each row of the batch. */
  public ColumnVector rowIndexes() {
    return batches.rowIndexes();
  }

  @Override
  public void close() throws IOException {
    Closeables.closeAll(Arrays.asList(fetcher, batches, indexes));
  }
}
