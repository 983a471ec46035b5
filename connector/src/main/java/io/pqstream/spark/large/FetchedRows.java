package io.pqstream.spark.large;

import io.pqstream.format.Footer;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.RowRanges;
import io.pqstream.read.ScanRequest;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.task.FileBatches;
import io.pqstream.spark.task.FileOverlay;
import io.pqstream.spark.task.FileSplit;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.task.TaskReader;
import io.pqstream.spark.types.TypeTrees;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Joins rows that refer to rows of files with those rows' values, in one task.
 *
 * <p>It looks ahead through a run of ascending references to one file, and reads just those rows.
 * Where the run is too long to hold, it reads the file on from there. Either way it is one pass.
 */
final class FetchedRows implements Iterator<InternalRow> {
  static final List<ScanMetric> METRICS =
      List.of(
          ScanMetric.PAGES_STREAMED,
          ScanMetric.PAGES_SKIPPED,
          ScanMetric.PEAK_READER_MEMORY,
          ScanMetric.BYTES_SPILLED,
          ScanMetric.FILES_FELL_BACK,
          ScanMetric.REQUESTS,
          ScanMetric.BYTES_FETCHED);

  /** The fields of {@code _metadata} that make a reference, in its order. */
  static final List<String> REFERENCE_FIELDS =
      List.of("file_path", "file_size", "file_modification_time", "row_index", "file_block_start");

  private static final int LOOKAHEAD_BYTES = 4 << 20;

  /** A row of a file, whose split is all of it. */
  private record Reference(FileSplit split, long row) {}

  private final Iterator<InternalRow> input;
  private final int ordinal;
  private final boolean checksTimes;
  private final int width;
  private final TaskReader reader;
  private final SQLMetric rowCount;
  private final UnsafeProjection toUnsafe;
  private final JoinedRow joined = new JoinedRow();
  private final ArrayDeque<InternalRow> ahead = new ArrayDeque<>();

  /** The last reference that was served, if the reader has its file open. */
  private @Nullable Reference last;

  /** The last row of that file which the reader was asked for. */
  private long lastSelected;

  private int inBatch;
  private int batchRows;

  FetchedRows(
      Iterator<InternalRow> input,
      StructType schema,
      int ordinal,
      boolean checksTimes,
      ReadSpec spec,
      SQLMetric rowCount,
      Map<String, SQLMetric> metrics) {
    this.input = input;
    this.ordinal = ordinal;
    this.checksTimes = checksTimes;
    this.width = spec.layout().width() - 1;
    this.reader = new TaskReader(spec);
    this.rowCount = rowCount;
    this.toUnsafe =
        UnsafeProjection.create(
            Stream.concat(
                    TypeTrees.children(schema).stream(),
                    TypeTrees.children(spec.layout().fileSchema()).stream().limit(width))
                .toArray(DataType[]::new));
    TaskCompletionListener reporting =
        ended ->
            METRICS.forEach(
                metric ->
                    Objects.requireNonNull(metrics.get(metric.key())).add(reader.measure(metric)));
    TaskContext.get().addTaskCompletionListener(reporting);
  }

  @Override
  public boolean hasNext() {
    boolean more = !ahead.isEmpty() || input.hasNext();
    if (!more) {
      try {
        reader.close();
      } catch (IOException e) {
        throw Unchecked.rethrow(e);
      }
    }
    return more;
  }

  @Override
  public InternalRow next() {
    InternalRow row = ahead.isEmpty() ? input.next() : ahead.remove();
    Reference reference = referenceOf(row);
    try {
      if (reference != null
          && !(last != null && follows(reference, last) && reference.row() <= lastSelected)) {
        row = row.copy();
        open(reference);
      }
      rowCount.add(1);
      // An outer join leaves no reference.
      return toUnsafe.apply(
          joined.apply(
              row, reference == null ? new GenericInternalRow(width) : valuesOf(reference)));
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
  }

  private static boolean follows(Reference next, Reference previous) {
    return next.split().equals(previous.split()) && next.row() >= previous.row();
  }

  /** Starts a scan of the run that begins with {@code first}. Nothing is left ahead of it. */
  private void open(Reference first) throws IOException {
    RowRanges rows = RowRanges.of(first.row(), first.row() + 1);
    Reference end = first;
    for (long bytes = 0; input.hasNext(); ) {
      if (bytes > LOOKAHEAD_BYTES) {
        rows.add(end.row(), Long.MAX_VALUE);
        break;
      }
      UnsafeRow row = (UnsafeRow) input.next().copy();
      ahead.add(row);
      bytes += row.getSizeInBytes();
      Reference next = referenceOf(row);
      if (next == null || !follows(next, end)) {
        break;
      }
      rows.add(next.row(), next.row() + 1);
      end = next;
    }
    lastSelected = rows.end(rows.size() - 1) - 1;
    batchRows = 0;
    inBatch = 0;
    reader.endSplit();
    reader.start(first.split(), new Selecting(rows));
  }

  private InternalRow valuesOf(Reference reference) throws IOException {
    last = reference;
    while (true) {
      for (; inBatch < batchRows; inBatch++) {
        if (reader.batch().column(width).getLong(inBatch) == reference.row()) {
          return reader.batch().getRow(inBatch);
        }
      }
      if (!reader.next()) {
        throw new IOException(
            reference.split().version().path()
                + " has changed since the query scanned it: row "
                + reference.row()
                + " is gone");
      }
      inBatch = 0;
      batchRows = reader.batch().numRows();
    }
  }

  private @Nullable Reference referenceOf(InternalRow row) {
    if (row.isNullAt(ordinal)) {
      return null;
    }
    InternalRow fields = row.getStruct(ordinal, REFERENCE_FIELDS.size());
    String uri = fields.getString(0);
    FileVersion file =
        new FileVersion(
            new Path(URI.create(uri)).toString(),
            fields.getLong(1),
            checksTimes ? fields.getLong(2) / 1000 : 0,
            null);
    return new Reference(new FileSplit(file, uri, 0, file.length(), List.of()), fields.getLong(3));
  }

  /** Leaves only some rows of a file, which are numbered from its first. */
  private record Selecting(RowRanges rows) implements FileOverlay {
    @Override
    public ScanRequest narrow(ScanRequest request, Footer footer) {
      return request.withSelection(
          (first, count) -> {
            RowRanges within = new RowRanges();
            for (int run = rows.runAfter(first);
                run < rows.size() && rows.start(run) < first + count;
                run++) {
              within.add(
                  Math.max(0, rows.start(run) - first), Math.min(count, rows.end(run) - first));
            }
            return within;
          });
    }

    @Override
    public FileBatches cover(FileBatches stored) {
      return stored;
    }
  }
}
