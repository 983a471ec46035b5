package io.pqstream.write;

import io.pqstream.codec.Compressors;
import io.pqstream.memory.Account;
import io.pqstream.memory.ChunkPool;
import io.pqstream.memory.ChunkedBuffer;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.MemoryBudget;
import io.pqstream.memory.SpillArea;
import io.pqstream.memory.Workspace;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ReadOptions;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * What the open files of one task share: its budget, its compressors and its scratch space. Only
 * the task's thread may use it.
 *
 * <p>Memory is of three kinds. <em>Fixed</em> memory is the compressors and the scratch space.
 * <em>Open</em> memory is the unfinished pages and the dictionaries. Between rows it is held to
 * half of what the fixed memory leaves, since the next row may make every buffer grow at once.
 * <em>Finished</em> pages take whatever is free, and spill when anything else needs it.
 */
public final class WriteContext implements Closeable {
  private static final long SMALLEST_BUDGET = 32L << 20;
  private static final long LARGEST_BUDGET = 512L << 20;
  private static final int SMALLEST_BUFFER = 4 << 10;
  private static final int SMALLEST_BATCH = 128 << 10;
  private static final int BATCH_BYTES_PER_LEAF = 1 << 10;

  /** The objects of one leaf, its schema included, and the least open memory it is allowed. */
  private static final int COLUMN_OVERHEAD = 1024;

  private static final int COLUMN_ALLOWANCE = 1024;

  private final Workspace workspace;
  private final MemoryBudget budget;
  private final ChunkPool pool;
  private final Account openMemory;
  private final Account fixedMemory;
  private SpillArea trailers;
  private boolean encryptsSpills;
  private final byte[] outputArray;
  private final byte[] transferArray;
  private final PageEncoder encoder;
  private final PageAssembler assembler;
  private final Set<ParquetFileWriter> files = new LinkedHashSet<>();
  private long columnCount;
  private boolean closed;

  /** Works in {@code workspace}, which stays the caller's to close. */
  public WriteContext(Workspace workspace) {
    this.workspace = workspace;
    this.budget = workspace.budget();
    this.pool = new ChunkPool(budget);
    this.openMemory = pool.newAccount();
    this.fixedMemory = pool.newAccount();
    this.trailers = new SpillArea(workspace);
    // Under half of G1's smallest region: a larger array takes up whole regions.
    this.outputArray = fixedMemory.allocate(fit(448 << 10, 16));
    this.transferArray = fixedMemory.allocate(fit(64 << 10, 64));
    this.encoder = new PageEncoder(fixedMemory);
    ChunkedBuffer body = pool.newBuffer(new SpillArea(workspace));
    this.assembler = new PageAssembler(new Compressors(budget), body, transferArray);
  }

  /** Returns a budget in which one file of this layout ordinarily gets pages of full size. */
  public static long usefulBudget(FileLayout layout) {
    long pageSize = layout.options().pageSize();
    long forColumns = Math.min(LARGEST_BUDGET, layout.columns().size() * pageSize);
    return Math.max(Math.max(SMALLEST_BUDGET, forColumns), 8 * pageSize);
  }

  /** Discards the files that are still open, and frees everything. */
  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    encoder.reset(0);
    fixedMemory.free(outputArray);
    fixedMemory.free(transferArray);
    List<Closeable> resources = new ArrayList<>(files);
    resources.add(assembler);
    Closeables.closeAll(resources);
  }

  /** Returns an account for what the caller holds back from its files. The caller closes it. */
  public Account newAccount() {
    return pool.newAccount();
  }

  void register(ParquetFileWriter file) {
    files.add(file);
    columnCount += file.columns().size();
    fixedMemory.charge((long) file.columns().size() * COLUMN_OVERHEAD);
  }

  void unregister(ParquetFileWriter file) {
    files.remove(file);
    columnCount -= file.columns().size();
    fixedMemory.release((long) file.columns().size() * COLUMN_OVERHEAD);
  }

  /** Brings the task back within its budget. No file may be in the middle of a row. */
  void enforceBudget() throws IOException {
    pool.makeRoom(0);
    long fixed = budget.used() - openMemory.held() - pool.resident();
    long allowed = Math.max((budget.limit() - fixed) / 2, columnCount * COLUMN_ALLOWANCE);
    if (openMemory.held() > allowed) {
      shrinkColumns(allowed - allowed / 4);
    }
  }

  /** Returns the most that a run of rows may add between two checks of the budget. */
  long runBytes() {
    return budget.limit() / 32;
  }

  /** Returns the size of a file's batch of rows: one that the processor's cache holds. */
  long batchBytes(int leaves) {
    long wanted = Math.max(SMALLEST_BATCH, (long) leaves * BATCH_BYTES_PER_LEAF);
    return Math.min(wanted, budget.limit() / 64 / Math.max(1, files.size()));
  }

  int fitPage(int wanted) {
    return fit(wanted, 8);
  }

  int fitDictionary(int wanted) {
    return fit(wanted, 16);
  }

  /** Keeps the plaintext of the files that are opened from now on off the disk. */
  void encryptSpills() {
    if (!encryptsSpills) {
      encryptsSpills = true;
      workspace.encryptSpills();
      // The old area may have a plain spill file open.
      trailers = new SpillArea(workspace);
    }
  }

  /** Returns what reads stored rows in half of the budget, for which finished pages make room. */
  ReadContext newReadContext() throws IOException {
    pool.makeRoom(budget.limit() / 2);
    return new ReadContext(
        workspace, ReadOptions.DEFAULT, Math.min(budget.limit() / 2, budget.available()));
  }

  SpillArea newSpillArea() {
    return new SpillArea(workspace);
  }

  ChunkedBuffer newBuffer(SpillArea area) {
    return pool.newBuffer(area);
  }

  ChunkedBuffer newTrailerBuffer() {
    return pool.newBuffer(trailers);
  }

  Account openMemory() {
    return openMemory;
  }

  Account fixedMemory() {
    return fixedMemory;
  }

  byte[] outputArray() {
    return outputArray;
  }

  /** Returns an array to move bytes through, which any later call may overwrite. */
  byte[] transferArray() {
    return transferArray;
  }

  PageEncoder encoder() {
    return encoder;
  }

  void resetEncoder() {
    encoder.reset(budget.limit() / 8);
  }

  PageAssembler assembler() {
    return assembler;
  }

  /** Returns {@code wanted}, or the given part of a budget that is too small for that. */
  private int fit(int wanted, int parts) {
    return (int) Math.min(wanted, Math.max(SMALLEST_BUFFER, budget.limit() / parts));
  }

  private void shrinkColumns(long target) throws IOException {
    PriorityQueue<ColumnWriter> heaviest =
        new PriorityQueue<>(Comparator.comparingLong(ColumnWriter::weight).reversed());
    files.forEach(file -> heaviest.addAll(file.columns()));
    try {
      while (openMemory.held() > target) {
        ColumnWriter column = heaviest.remove();
        column.shrink();
        heaviest.add(column);
      }
    } catch (IOException | RuntimeException e) {
      // The column may belong to any file, and has lost part of a page.
      files.forEach(ParquetFileWriter::markFailed);
      throw e;
    }
  }
}
