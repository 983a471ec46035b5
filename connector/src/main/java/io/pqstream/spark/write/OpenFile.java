package io.pqstream.spark.write;

import io.pqstream.crypto.WriteKeys;
import io.pqstream.io.local.LocalOutput;
import io.pqstream.memory.Closeables;
import io.pqstream.read.ReadContext;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.write.CopyRules;
import io.pqstream.write.FileCopier;
import io.pqstream.write.FileLayout;
import io.pqstream.write.ParquetFileWriter;
import io.pqstream.write.RowWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.jspecify.annotations.Nullable;

/**
 * One file of a Spark write. It ends either complete or deleted, whatever the committer does: some
 * have tasks write straight to the destination.
 */
final class OpenFile extends OutputWriter implements TaskCopies.Flusher {
  private final String path;
  private final TaskFiles owner;
  private final TaskCopies copies = TaskCopies.ofTask();
  private final FileSystem fileSystem;
  private final FSDataOutputStream stream;
  private @Nullable ParquetFileWriter writer;
  private @Nullable RowWriter<InternalRow> rows;

  OpenFile(
      String path,
      Configuration configuration,
      FileLayout layout,
      @Nullable WriteKeys keys,
      TaskFiles owner)
      throws IOException {
    this.path = path;
    this.owner = owner;
    this.fileSystem = new Path(path).getFileSystem(configuration);
    this.stream = LocalOutput.create(fileSystem, new Path(path));
    try {
      this.writer = owner.newFileWriter(layout, stream, keys);
    } catch (RuntimeException e) {
      throw discardAfter(e);
    }
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    ParquetFileWriter open = writer();
    try {
      if (rows == null) {
        rows = owner.newRowWriter(open);
      }
      copies.write(row, rows, this);
    } catch (IOException | RuntimeException e) {
      throw discardAfter(e);
    }
  }

  @Override
  public void flushRows() {
    try {
      if (rows != null) {
        rows.flush();
      }
    } catch (IOException | RuntimeException e) {
      throw discardAfter(e);
    }
  }

  /**
   * Adds the rows of a file with this one's schema, and takes its pages as they are where it may.
   */
  void copy(CopyRules rules, ReadContext context) {
    ParquetFileWriter open = writer();
    try {
      new FileCopier(open, rules, context).copy();
    } catch (IOException | RuntimeException e) {
      throw discardAfter(e);
    }
  }

  private ParquetFileWriter writer() {
    if (writer == null) {
      throw new IllegalStateException(path + " is closed");
    }
    return writer;
  }

  /** Completes the file. It does nothing after a failure, which Spark has been told of already. */
  @Override
  public void close() {
    if (writer == null) {
      return;
    }
    try {
      writer.finish();
      copies.count(writer);
      writer.close();
      stream.close();
    } catch (IOException | RuntimeException e) {
      throw discardAfter(e);
    }
    writer = null;
    rows = null;
    owner.closed(this);
  }

  /** Frees what is buffered and deletes the file. */
  void discard() throws IOException {
    ParquetFileWriter unfinished = writer;
    writer = null;
    rows = null;
    // A killed task's thread is interrupted, which would stop the calls that clean up.
    boolean interrupted = Thread.interrupted();
    try {
      Closeables.closeAll(
          Arrays.<@Nullable Closeable>asList(
              unfinished,
              this::abortStream,
              () -> fileSystem.delete(new Path(path), /* recursive= */ false),
              () -> owner.closed(this)));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Closing a stream to an object store would publish what it has taken so far. */
  private void abortStream() throws IOException {
    if (stream.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
      stream.abort();
    } else {
      stream.close();
    }
  }

  /** Discards the file and throws {@code cause}. Spark expects an IOException as it is. */
  private RuntimeException discardAfter(Exception cause) {
    try {
      discard();
    } catch (IOException | RuntimeException e) {
      // A stream may throw the same exception again, which cannot suppress itself.
      if (!e.equals(cause)) {
        cause.addSuppressed(e);
      }
    }
    throw Unchecked.rethrow(cause);
  }
}
