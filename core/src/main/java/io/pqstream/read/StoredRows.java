package io.pqstream.read;

import io.pqstream.chunk.Chunk;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import io.pqstream.memory.Closeables;
import io.pqstream.prune.RowRanges;
import io.pqstream.read.bind.Field;
import io.pqstream.read.convert.Conversion;
import io.pqstream.read.leaf.LeafBuffer;
import io.pqstream.read.leaf.LeafReader;
import io.pqstream.read.page.PageAllowance;
import io.pqstream.read.plan.BatchLimits;
import io.pqstream.read.plan.BudgetShares;
import io.pqstream.read.plan.ChunkFetcher;
import io.pqstream.read.plan.FileSupport;
import io.pqstream.read.plan.ScanPlanner.PlannedGroup;
import io.pqstream.read.type.ColumnType;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Reads rows of a file as they are stored: for each leaf, its levels and its physical values.
 * Nothing is converted or assembled, so a copy loses nothing, whatever the annotations mean.
 */
public final class StoredRows implements Closeable {
  private final ReadContext context;
  private final String fileName;
  private final Footer footer;
  private final BudgetShares shares;
  private final List<Field.Primitive> fields;
  private final List<LeafReader> leaves = new ArrayList<>();
  private final LeafGroup group;
  private final int[] leafIndexes;
  private final List<PlannedGroup> plan;
  private final ChunkFetcher fetcher;
  private int groupsStarted;
  private long rowsLeftInGroup;
  private int mostRows;

  /**
   * Starts before the first row of some row groups. The caller closes {@code file}, after this.
   *
   * @throws CorruptFileException if a column is newer than this reader
   */
  public StoredRows(
      ReadContext context, FileSource file, Footer footer, int fromGroup, int toGroup) {
    this(context, file, footer, footer.schema().leaves(), everyRow(footer, fromGroup, toGroup));
  }

  /** Reads some leaves, given in the file's order, at the planned rows. */
  public StoredRows(
      ReadContext context,
      FileSource file,
      Footer footer,
      List<SchemaNode> nodes,
      List<PlannedGroup> plan) {
    this.leafIndexes = nodes.stream().mapToInt(SchemaNode::leafIndex).toArray();
    this.plan = plan;
    FileSupport.require(footer, nodes);
    this.context = context;
    this.fileName = file.name();
    this.footer = footer;
    this.shares = context.shares(nodes.size());
    this.fields = nodes.stream().map(StoredRows::physical).toList();
    PageAllowance allowance = new PageAllowance(shares.pages(), nodes.size());
    for (Field.Primitive field : fields) {
      leaves.add(
          LeafReader.of(context.pages(), allowance.newShare(), field.node(), field.conversion()));
    }
    this.group = new LeafGroup(leaves);
    this.fetcher = new ChunkFetcher(context.pages(), shares, file, footer, nodes, plan);
    fetcher.widen();
  }

  private static List<PlannedGroup> everyRow(Footer footer, int fromGroup, int toGroup) {
    List<PlannedGroup> plan = new ArrayList<>();
    for (int index = fromGroup; index < toGroup; index++) {
      if (footer.rowCount(index) > 0) {
        plan.add(
            new PlannedGroup(
                index,
                RowRanges.of(0, footer.rowCount(index)),
                Collections.nCopies(footer.schema().leaves().size(), null)));
      }
    }
    return plan;
  }

  private static Field.Primitive physical(SchemaNode leaf) {
    return switch (leaf.type()) {
      case BOOLEAN, INT32, FLOAT ->
          new Field.Primitive(ColumnType.Simple.INT, leaf, Conversion.ToInts.SAME);
      case INT64, DOUBLE ->
          new Field.Primitive(ColumnType.Simple.LONG, leaf, Conversion.ToLongs.SAME);
      case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          new Field.Primitive(ColumnType.Simple.BINARY, leaf, Conversion.ToBinaries.SAME);
    };
  }

  /** Drops the batch and reads the next. Returns its number of rows, which is 0 at the end. */
  public int next() throws IOException {
    group.discardBatch();
    if (rowsLeftInGroup == 0 && groupsStarted == plan.size()) {
      return 0;
    }
    PlannedGroup current = plan.get(rowsLeftInGroup == 0 ? groupsStarted++ : groupsStarted - 1);
    try {
      if (rowsLeftInGroup == 0) {
        start(current);
      }
      int rows = group.fill(current.rows(), (int) Math.min(mostRows, rowsLeftInGroup));
      group.markBatch(rows);
      rowsLeftInGroup -= rows;
      return rows;
    } catch (CorruptFileException e) {
      throw e.in("row group " + current.index()).in(fileName);
    }
  }

  /** Returns the buffer at whose front a leaf has the batch. It is the same for every batch. */
  public LeafBuffer entries(SchemaNode leaf) {
    return leaves.get(Arrays.binarySearch(leafIndexes, leaf.leafIndex())).buffer();
  }

  private void start(PlannedGroup next) throws IOException {
    List<Chunk> chunks = new ArrayList<>();
    for (int i = 0; i < leaves.size(); i++) {
      leaves.get(i).endChunk();
      chunks.add(fetcher.chunk(next, i));
    }
    BatchLimits limits =
        BatchLimits.of(
            fields,
            chunks.stream().map(Chunk::metadata).toList(),
            shares.batch(),
            context.options().batchSize(),
            context.pages().largestResidentPage());
    for (int i = 0; i < leaves.size(); i++) {
      Chunk chunk = chunks.get(i);
      leaves
          .get(i)
          .start(
              chunk, limits.leaves().get(i), FileSupport.pagesAreChained(footer, chunk.metadata()));
    }
    mostRows = limits.rows();
    rowsLeftInGroup = next.rows().rowCount();
    group.locate(fileName, footer.firstRow(next.index()));
  }

  @Override
  public void close() throws IOException {
    try (fetcher) {
      Closeables.closeAll(leaves);
    }
  }
}
