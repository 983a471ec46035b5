package io.pqstream.iceberg.write;

import io.pqstream.spark.write.TaskCopies;
import io.pqstream.write.ParquetFileWriter;
import io.pqstream.write.RowWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.io.FileAppender;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** One data file, in the form in which Iceberg's rolling and fan-out writers drive it. */
final class StreamingAppender implements FileAppender<InternalRow>, TaskCopies.Flusher {
  private final TaskCopies copies = TaskCopies.ofTask();
  private final TaskWrites owner;
  private final ParquetFileWriter writer;
  private final RowWriter<InternalRow> rows;
  private final FileMetrics metrics;
  private final OutputStream stream;
  private boolean closed;
  private boolean finished;

  StreamingAppender(
      TaskWrites owner,
      ParquetFileWriter writer,
      RowWriter<InternalRow> rows,
      FileMetrics metrics,
      OutputStream stream) {
    this.owner = owner;
    this.writer = writer;
    this.rows = rows;
    this.metrics = metrics;
    this.stream = stream;
  }

  @Override
  public void add(InternalRow row) {
    try {
      copies.write(row, rows, this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void flushRows() {
    try {
      rows.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Counts what is buffered too, since Iceberg rolls to the next file by this. */
  @Override
  public long length() {
    return writer.length();
  }

  @Override
  public Metrics metrics() {
    if (!closed) {
      throw new IllegalStateException("A file has no metrics before it is closed");
    }
    return finished
        ? metrics.toMetrics(writer.rowCount())
        : new Metrics(0L, null, null, null, null);
  }

  @Override
  public @Nullable List<Long> splitOffsets() {
    return finished ? writer.rowGroupOffsets() : null;
  }

  /**
   * Completes the file. A failed task closes its files only to learn their names and delete them,
   * so there this writes nothing more, and must not fail over a torn row.
   */
  @Override
  public void close() throws IOException {
    end(writer.rowCount() > 0 && !owner.task().hasFailed());
  }

  void discard() throws IOException {
    end(/* complete= */ false);
  }

  private void end(boolean complete) throws IOException {
    if (closed) {
      // Iceberg would take a second, quiet close for success.
      if (complete && !finished) {
        throw new IOException("The file could not be completed");
      }
      return;
    }
    closed = true;
    try {
      try (stream;
          writer) {
        if (complete) {
          writer.finish();
          copies.count(writer);
        }
      }
      finished = complete;
    } finally {
      owner.closed(this, finished);
    }
  }
}
