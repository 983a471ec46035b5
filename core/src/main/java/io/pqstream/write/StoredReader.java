package io.pqstream.write;

import io.pqstream.io.FileSource;
import io.pqstream.memory.Closeables;
import io.pqstream.read.ReadContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings columns the rows that they owe. It keeps the last file open, for the next column. */
final class StoredReader implements Closeable {
  private final WriteContext context;
  private @Nullable StoredFile file;
  private @Nullable FileSource source;
  private @Nullable ReadContext reading;
  private long bytesCopied;

  StoredReader(WriteContext context) {
    this.context = context;
  }

  /** Returns the bytes of all the pages that it has copied. */
  long bytesCopied() {
    return bytesCopied;
  }

  @SuppressWarnings("ReferenceEquality")
  void copy(OwedRows.Run run, ColumnWriter column) throws IOException {
    StoredFile wanted = run.chunk().file;
    if (wanted != file || source == null || reading == null) {
      close();
      file = wanted;
      source = wanted.opener().open();
      reading = context.newReadContext();
    }
    bytesCopied += new ChunkCopier(run.chunk(), source, reading, column, context).copy(run.rows());
  }

  /** Closes the file. Another may still be read. */
  @Override
  public void close() throws IOException {
    List<@Nullable Closeable> open = Arrays.asList(reading, source);
    file = null;
    source = null;
    reading = null;
    Closeables.closeAll(open);
  }
}
