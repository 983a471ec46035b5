package io.pqstream.spark.task;

import io.pqstream.format.CorruptFileException;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.io.open.IoContext;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.Workspace;
import io.pqstream.read.ReadContext;
import io.pqstream.read.bind.AmbiguousFieldException;
import io.pqstream.read.bind.SchemaMismatchException;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.report.Fallback.Taker;
import io.pqstream.spark.shim.SchemaErrors;
import io.pqstream.spark.vector.ConstantView;
import io.pqstream.write.LonePages;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one split after another in a task, under one reservation of memory. It decides for each
 * whether it streams, falls back or is skipped, and closes itself when the task ends.
 *
 * <p>Reading and closing exclude each other. A thread that feeds a Python worker may still be in
 * {@link #next} when the task's own thread ends the task, and must not meet a freed native codec.
 */
public final class TaskReader implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskReader.class);

  private final ReadSpec spec;
  private final @Nullable TaskContext task = TaskContext.get();
  private final AtomicBoolean betweenSplits = new AtomicBoolean();
  private final Workspace workspace;
  private final ReadContext context;
  private final FileSources sources;
  private final FilePasses passes;
  private final boolean numbersRows;
  private final int[] filePositions;
  private final ColumnVector[] vectors;
  private final TaskBatch batch;

  private @Nullable FileSplit split;
  private FileOverlay overlay = FileOverlay.NONE;
  private @Nullable FileBatches batches;

  /** The version being opened, until the first batch has been read from it. */
  private @Nullable FileVersion tentative;

  private long filesFellBack;
  private long filesSkipped;
  private boolean closed;

  /** Reserves memory from the task on this thread. */
  public TaskReader(ReadSpec spec) {
    this.spec = spec;
    this.numbersRows =
        spec.layout().fileSchema().getFieldIndex(RequiredColumns.ROW_INDEX.name()).isDefined();
    this.filePositions = spec.layout().filePositions();
    this.vectors = new ColumnVector[spec.layout().width()];
    this.batch = new TaskBatch(vectors);
    this.sources =
        new FileSources(IoContext.shared(), spec.hadoop(), spec.options().fetch(), runId());
    RequiredColumns required = spec.required();
    long useful = ReadContext.usefulBudget(required.columns());
    this.workspace = TaskWorkspace.reserve(spec.options(), useful, betweenSplits::get);
    this.context = new ReadContext(workspace, spec.options().readOptions());
    this.passes = new FilePasses(spec, required, context);
    if (task != null) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> closeUnchecked());
    }
  }

  /** Each action on a DataFrame has new stages, so neither it nor a retry gets earlier footers. */
  private @Nullable String runId() {
    return task == null
        ? null
        : spec.scanId()
            + "/"
            + task.stageId()
            + "."
            + task.stageAttemptNumber()
            + "/"
            + task.attemptNumber();
  }

  /** Makes {@code next} the split that is read. The one before must have been read to its end. */
  public void start(FileSplit next) {
    start(next, FileOverlay.NONE);
  }

  /** Like {@link #start(FileSplit)}, for a file of a table. */
  public synchronized void start(FileSplit next, FileOverlay ofNext) {
    split = next;
    overlay = ofNext;
    betweenSplits.set(false);
  }

  /** Tells whether the last split has been read to its end. */
  public boolean isIdle() {
    return betweenSplits.get();
  }

  /** Moves to the split's next batch. Returns false at its end, or if the rest is skipped. */
  public boolean next() throws IOException {
    return step(/* reads= */ true);
  }

  /** Opens the split's file, as {@link #next} otherwise would. Returns false if it is skipped. */
  public boolean open() throws IOException {
    return step(/* reads= */ false);
  }

  private synchronized boolean step(boolean reads) throws IOException {
    FileSplit current = split;
    if (current == null) {
      return false;
    }
    if (closed || (task != null && task.isInterrupted())) {
      throw new TaskKilledException("the task ended while it read " + current.version().path());
    }
    try {
      if (stepInPresentVersion(current, reads)) {
        return true;
      }
    } catch (FileNotFoundException e) {
      skipMissing(current, e);
    } catch (CorruptFileException e) {
      skipCorrupt(current, e);
    } catch (AmbiguousFieldException e) {
      throw SchemaErrors.ambiguous(e);
    } catch (SchemaMismatchException e) {
      // Spark's two readers report this differently.
      throw spec.options().flag(Setting.VECTORIZED)
          ? SchemaErrors.mismatch(current.version().path(), e)
          : SchemaErrors.mismatchInRows(current.version().path(), e);
    } catch (IOException e) {
      throw mentions(e, current)
          ? e
          : new IOException("Cannot read " + current.version().path() + ": " + e, e);
    }
    endSplit();
    return false;
  }

  /** Returns the batch that {@link #next} moved to, which is valid until it is called again. */
  public ColumnarBatch batch() {
    return batch;
  }

  /** Until the first batch is handed on, the file may turn out to be another version. */
  private boolean stepInPresentVersion(FileSplit current, boolean reads) throws IOException {
    try {
      FileBatches file = opened(current);
      return !reads || advance(current, file);
    } catch (FileChangedException e) {
      FileVersion tried = tentative;
      FileVersion found =
          tried != null && spec.versions().mayDiffer(current) ? sources.status(tried) : null;
      // The splits were cut from the listed length.
      if (found == null || found.length() != current.version().length()) {
        throw e;
      }
      Closeables.closeAll(Arrays.asList(batches));
      batches = null;
      tentative = found;
      FileBatches file = opened(current);
      return !reads || advance(current, file);
    }
  }

  private FileBatches opened(FileSplit current) throws IOException {
    FileBatches file = batches;
    if (file == null) {
      if (tentative == null) {
        tentative = spec.versions().expected(current);
      }
      file = overlay.cover(open(current, tentative));
      batches = file;
      for (OutputLayout.Derived column : spec.layout().derived()) {
        vectors[column.position()] = column.vector(current, file);
      }
    }
    return file;
  }

  private boolean advance(FileSplit current, FileBatches file) throws IOException {
    boolean hasRows = file.next();
    FileVersion read = tentative;
    if (read != null) {
      tentative = null;
      spec.versions().agreeOn(read, current);
    }
    if (hasRows) {
      for (int i = 0; i < filePositions.length; i++) {
        vectors[filePositions[i]] = file.column(i);
      }
      batch.show(file);
    }
    return hasRows;
  }

  private FileBatches open(FileSplit current, FileVersion version) throws IOException {
    if (current.summaries() != null) {
      return passes.standIns(current.summaries());
    }
    String forced = Fallback.forcedBy(spec.options());
    if (forced != null) {
      return fallBack(current, forced);
    }
    try {
      // Another split, a fetch by row index or the writer may come to the same file.
      boolean shared = numbersRows || spec.hints().copy() != null || !current.isWholeFile();
      return StreamedBatches.open(passes, sources, version, shared, current, overlay);
    } catch (UnsupportedFileException e) {
      return fallBack(current, String.valueOf(e.getMessage()));
    }
  }

  private FileBatches fallBack(FileSplit current, String reason) throws IOException {
    Fallback fallback =
        new Fallback(Taker.SPARK_READER, current.version().path(), reason)
            .allowedBy(spec.options());
    if (spec.goal() != null && spec.goal().kind() == ScanGoal.Kind.TOP_BOUND) {
      return passes.standIns(List.of());
    }
    // A file is counted and logged by its first split.
    if (current.start() == 0) {
      filesFellBack++;
      fallback.log();
    }
    return spec.fallback().open(spec.hadoop(), current, spec.required().columns());
  }

  private void skipMissing(FileSplit current, FileNotFoundException e)
      throws FileNotFoundException {
    if (!spec.options().ignoreMissingFiles()) {
      var explained =
          new FileNotFoundException(
              "Cannot read "
                  + current.version().path()
                  + " ("
                  + e.getMessage()
                  + "). If it was removed after it was listed, load the path again, refresh the"
                  + " table or set ignoreMissingFiles.");
      explained.initCause(e);
      throw explained;
    }
    filesSkipped += current.start() == 0 ? 1 : 0;
    LOG.warn("Skipping the missing file {}", current.version().path());
  }

  private void skipCorrupt(FileSplit current, CorruptFileException e) {
    CorruptFileException placed =
        mentions(e, current) ? e : e.in("file " + current.version().path());
    if (!spec.options().ignoreCorruptFiles() || !e.isDamage()) {
      throw placed;
    }
    // Every split sees a bad footer, but only one sees a bad page.
    filesSkipped += batches != null || current.start() == 0 ? 1 : 0;
    LOG.warn("Skipping the rest of a corrupt file. {}", placed.getMessage());
  }

  private static boolean mentions(Exception e, FileSplit current) {
    return String.valueOf(e.getMessage()).contains(current.version().path());
  }

  /**
   * Returns those of the first column in any split's file, or null, as {@link LonePages#in} does.
   */
  public @Nullable LonePages lonePages(FileSplit of) {
    if (Fallback.forcedBy(spec.options()) != null) {
      return null;
    }
    FileVersion version;
    try {
      version = spec.versions().expected(of);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return LonePages.in(
        sources, () -> sources.open(version), footer -> spec.request(footer, spec.required()));
  }

  /** Leaves the split, whether or not it has been read to its end. */
  public synchronized void endSplit() throws IOException {
    FileBatches file = batches;
    batches = null;
    tentative = null;
    split = null;
    overlay = FileOverlay.NONE;
    betweenSplits.set(true);
    if (file != null) {
      file.close();
    }
  }

  public synchronized boolean isClosed() {
    return closed;
  }

  /** Returns a metric over all splits so far. It may be asked after closing. */
  public long measure(ScanMetric metric) {
    return switch (metric) {
      case PAGES_STREAMED -> context.counters().pagesStreamed();
      case PAGES_SKIPPED -> context.counters().pagesSkipped();
      case ROW_GROUPS_PRUNED -> context.counters().rowGroupsPruned();
      case ROW_GROUPS_SUMMARIZED -> context.counters().rowGroupsSummarized();
      case ROWS_FILTERED -> context.counters().rowsFiltered();
      case PEAK_READER_MEMORY -> workspace.budget().peak();
      case UNRESERVED_MEMORY -> workspace.budget().peakUnreserved();
      case BYTES_SPILLED -> workspace.bytesSpilled();
      case FILES_FELL_BACK -> filesFellBack;
      case FILES_SKIPPED -> filesSkipped;
      case FILES_PRUNED -> 0; // By the driver.
      case REQUESTS -> sources.counters().requests();
      case BYTES_FETCHED -> sources.counters().bytesFetched();
      case CACHE_HITS -> sources.counters().cacheHits();
    };
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed) {
      closed = true;
      // The task keeps its readers until it ends, and their last batches may be very large.
      Arrays.fill(vectors, new ConstantView(DataTypes.NullType, null, () -> 0));
      batch.show(null);
      Closeables.closeAll(Arrays.asList(batches, context, workspace));
      batches = null;
    }
  }

  private void closeUnchecked() {
    try {
      close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
