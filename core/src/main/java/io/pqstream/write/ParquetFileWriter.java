package io.pqstream.write;

import io.pqstream.crypto.WriteKeys;
import io.pqstream.format.Schema;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.write.FileEncryption;
import io.pqstream.format.write.FileOutput;
import io.pqstream.format.write.FileTrailer;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.HeapExhaustedException;
import io.pqstream.memory.SpillArea;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Parquet file, whose rows come from a {@link VectorWriter}, a {@link RowWriter} or a
 * {@link FileCopier}:
 *
 * <pre>{@code
 * try (Workspace workspace = Workspace.of(32 << 20);
 *     WriteContext context = new WriteContext(workspace);
 *     ParquetFileWriter file = ParquetFileWriter.open(context, layout, out, null)) {
 *   VectorWriter writer = new VectorWriter(file, columns, ValueRules.UNCHANGED);
 *   while (scan.next()) {
 *     writer.write(vectors, 0, scan.rowCount());
 *   }
 *   file.finish();
 * }
 * }</pre>
 *
 * <p>Closing without {@link #finish} discards what is buffered and writes no footer. After any
 * failure, closing is all that is left to do. The stream stays the caller's to close.
 */
public final class ParquetFileWriter implements Closeable {

  private final WriteContext context;

  private final WriteOptions options;

  private final FileOutput out;
  private final ColumnWriter[] columns;
  private final Schema schema;
  private final FileTrailer trailer;
  private final List<Long> rowGroupOffsets = new ArrayList<>();
  private @Nullable RowWriter<?> rowWriter;
  private long rowsInGroup;
  private long rowsWritten;

  private final StoredReader storedReader;

  /** The group that the last rows came from. */
  private @Nullable StoredGroup source;

  /** Is false only if no column owes any. */
  private boolean owesRows;

  private boolean usable = true;
  private boolean closed;

  private ParquetFileWriter(
      WriteContext context, FileLayout layout, OutputStream target, @Nullable WriteKeys keys) {
    this.context = context;
    this.storedReader = new StoredReader(context);
    this.options = layout.options();

    this.out = new FileOutput(target, context.outputArray());
    this.schema = layout.template().schema();
    FileEncryption encryption = keys == null ? null : new FileEncryption(keys, schema);
    SpillArea spill = context.newSpillArea();
    List<ColumnWriter> writers = new ArrayList<>();
    for (SchemaNode leaf : schema.leaves()) {
      ColumnOptions column = layout.columns().get(leaf.leafIndex());
      writers.add(new ColumnWriter(leaf, options, column, context, spill, encryption));
    }
    this.columns = writers.toArray(ColumnWriter[]::new);
    this.trailer = new FileTrailer(layout.template(), encryption, context::newTrailerBuffer);
  }

  /**
   * Starts a file, which is encrypted unless {@code keys} is null. Nothing is written to {@code
   * target} before the first row group ends.
   */
  public static ParquetFileWriter open(
      WriteContext context, FileLayout layout, OutputStream target, @Nullable WriteKeys keys) {
    if (keys != null) {
      context.encryptSpills();
    }
    ParquetFileWriter writer = new ParquetFileWriter(context, layout, target, keys);
    context.register(writer);
    return writer;
  }

  /**
   * Returns the totals of a leaf, which are complete after {@link #finish}. Ask before any row.
   *
   * @param boundBytes how much to keep of the least and the greatest byte array; 0 for no bounds
   */
  public ColumnTotals keepTotals(SchemaNode leaf, int boundBytes) {
    return columns[leaf.leafIndex()].keepTotals(boundBytes);
  }

  public long rowCount() {
    return rowsWritten + (rowWriter == null ? 0 : rowWriter.heldRows());
  }

  /** Returns the bytes written and buffered, which after {@link #finish} is the file's length. */
  public long length() {
    if (usable) {
      try {
        flushRows();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return out.position() + bufferedSize();
  }

  private long bufferedSize() {
    long size = 0;
    for (ColumnWriter column : columns) {
      size += column.bufferedSize();
    }
    return size;
  }

  /** Returns where each of the row groups that were written starts. */
  public List<Long> rowGroupOffsets() {
    return List.copyOf(rowGroupOffsets);
  }

  /** Returns the bytes of the pages that it has taken from other files as they were stored. */
  public long bytesCopied() {
    return storedReader.bytesCopied();
  }

  /**
   * Adds one row, or several that are within {@link #rowsLeft} and the {@link #room}.
   *
   * @param addEntries fills the open pages, and returns the number of rows, as this does
   */
  int addRows(IntSupplier addEntries) throws IOException {
    begin();
    int count;
    try {
      count = addEntries.getAsInt();
      rowsInGroup += count;
      if (endRow()) {
        writeRowGroup();
      }
      context.enforceBudget();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (HeapExhaustedException e) {
      throw new HeapExhaustedException("Writing row " + rowsWritten, e.bytesNeeded(), e);
    }
    rowsWritten += count;
    succeed();
    return count;
  }

  /** Prepares for rows of which a stored group has some columns, or of which none is stored. */
  @SuppressWarnings("ReferenceEquality")
  void expect(@Nullable StoredGroup next) throws IOException {
    if (next == source && (next != null || !owesRows)) {
      return;
    }
    List<SchemaNode> leaves = next == null ? List.of() : next.targets().toList();
    if (!leaves.stream().allMatch(leaf -> leaf.isLike(schema.leaves().get(leaf.leafIndex())))) {
      throw new IllegalStateException("The write's settings have changed since it was planned");
    }
    if (rowsInGroup > 0 && (isWhole(source) || isWhole(next))) {
      step(this::writeRowGroup);
    }
    source = next;
    settleAllBut(leaves);
  }

  private static boolean isWhole(@Nullable StoredGroup stored) {
    return stored != null && stored.isWhole();
  }

  /** Has some leaves owe the next row, which adds nothing else to them. */
  void owe(Map<SchemaNode, StoredValue> values) throws IOException {
    if (source != null) {
      expect(null);
    }
    settleAllBut(values.keySet());
    values.forEach(
        (leaf, value) ->
            columns[leaf.leafIndex()].owe(value.chunk, value.row, value.row + 1, value.size, 1));
  }

  boolean owesRows() {
    return owesRows;
  }

  private void settleAllBut(Collection<SchemaNode> owing) throws IOException {
    BitSet spared = new BitSet();
    owing.forEach(leaf -> spared.set(leaf.leafIndex()));
    step(
        () -> {
          try (storedReader) {
            for (int i = 0; i < columns.length; i++) {
              OwedRows owed = columns[i].owed();
              if (!owed.isEmpty() && (!spared.get(i) || owed.isFull())) {
                columns[i].settle(storedReader);
              }
            }
          }
        });
    owesRows = !owing.isEmpty();
  }

  private interface Step {
    void run() throws IOException;
  }

  private void step(Step step) throws IOException {
    begin();
    try {
      step.run();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    succeed();
  }

  /** Writes what is buffered, and the footer. */
  public void finish() throws IOException {
    flushRows();
    begin();
    try {
      if (rowsInGroup > 0) {
        writeRowGroup();
      }
      startFile();
      trailer.writeTo(out);
      out.write(trailer.magic());
      out.drain();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    usable = false;
    context.unregister(this);
    if (rowWriter != null) {
      rowWriter.discard();
    }
    List<Closeable> parts = new ArrayList<>(columns());
    parts.add(trailer);
    Closeables.closeAll(parts);
  }

  List<ColumnWriter> columns() {
    return Arrays.asList(columns);
  }

  Schema schema() {
    return schema;
  }

  WriteContext context() {
    return context;
  }

  long batchBytes() {
    return context.batchBytes(columns.length);
  }

  void attach(RowWriter<?> rows) {
    if (rowWriter != null) {
      throw new IllegalStateException("The file has a writer of rows already");
    }
    rowWriter = rows;
  }

  /** Writes the rows that wait for their batch to fill. */
  void flushRows() throws IOException {
    if (rowWriter != null) {
      rowWriter.flush();
    }
  }

  /** Returns how many rows can be added before their number ends a page or the row group. */
  int rowsLeft() {
    long rows = options.rowGroupRows() - rowsInGroup;
    for (ColumnWriter column : columns) {
      // Another file's need for memory may have ended the page that was one too many.
      rows = Math.min(rows, Math.min(column.rowsLeftInChunk(), column.rowsLeftInPage()));
    }
    return (int) Math.min(rows, Integer.MAX_VALUE);
  }

  Room room() {
    long stored = options.rowGroupSize();
    long data = options.rowGroupDataSize();
    for (ColumnWriter column : columns) {
      stored -= column.bufferedSize();
      data -= column.dataSize();
    }
    return new Room(Math.min(stored, data), context.runBytes());
  }

  void markFailed() {
    usable = false;
  }

  /** Leaves the writer unusable until the step succeeds, so that no torn row can reach a file. */
  void begin() {
    if (!usable) {
      throw new IllegalStateException("The file is finished or closed, or writing it has failed");
    }
    usable = false;
  }

  void succeed() {
    usable = true;
  }

  /** Finishes the pages that are full, and tells whether the row group is. */
  private boolean endRow() throws IOException {
    long size = 0;
    long dataSize = 0;
    boolean full = rowsInGroup >= options.rowGroupRows();
    for (ColumnWriter column : columns) {
      if (column.isPageFull()) {
        column.finishPage();
        // The page has grown its dictionary. Check the budget before the next column does the same.
        context.enforceBudget();
      }
      size += column.bufferedSize();
      dataSize += column.dataSize();
      full |= column.hasTooManyPages();
    }
    return full || size >= options.rowGroupSize() || dataSize >= options.rowGroupDataSize();
  }

  private void writeRowGroup() throws IOException {
    startFile();
    rowGroupOffsets.add(out.position());
    try (storedReader) {
      for (ColumnWriter column : columns) {
        column.writeChunk(out, trailer, storedReader, rowsInGroup);
      }
    }
    for (ColumnWriter column : columns) {
      column.writeBloomFilter(out, trailer);
    }
    out.drain();
    trailer.endRowGroup(rowsInGroup);
    rowsInGroup = 0;
  }

  private void startFile() throws IOException {
    if (out.position() == 0) {
      out.write(trailer.magic());
    }
  }
}
