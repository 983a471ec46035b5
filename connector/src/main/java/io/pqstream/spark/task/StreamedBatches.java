package io.pqstream.spark.task;

import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.ListedFile;
import io.pqstream.io.open.FileSources;
import io.pqstream.memory.Closeables;
import io.pqstream.write.StoredFile;
import io.pqstream.write.StoredGroup;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** A split as the streaming reader yields it, in one pass or several. Owns the file's source. */
final class StreamedBatches implements FileBatches {
  private final FileSource source;
  private final FilePasses.Passes passes;
  private @Nullable FileBatches pass;

  private StreamedBatches(FileSource source, FilePasses.Passes passes) throws IOException {
    this.source = source;
    this.passes = passes;
    this.pass = passes.next();
  }

  static FileBatches open(
      FilePasses passes,
      FileSources sources,
      FileVersion file,
      boolean shared,
      FileSplit split,
      FileOverlay overlay)
      throws IOException {
    FileSource source = sources.open(file);
    try {
      Footer footer = sources.footer(source);
      if (shared && source instanceof ListedFile listed) {
        listed.confirmFooter();
      }
      StoredFile stored = new StoredFile(footer, () -> sources.open(file));
      return new StreamedBatches(source, passes.of(source, stored, split.range(), overlay));
    } catch (Throwable failure) {
      Closeables.closeAll(List.of(source));
      throw failure;
    }
  }

  @Override
  public boolean next() throws IOException {
    while (pass != null && !pass.next()) {
      FileBatches ended = pass;
      pass = null;
      ended.close();
      pass = passes.next();
    }
    return pass != null;
  }

  @Override
  public int rowCount() {
    return Objects.requireNonNull(pass).rowCount();
  }

  @Override
  public ColumnVector column(int ordinal) {
    return Objects.requireNonNull(pass).column(ordinal);
  }

  @Override
  public @Nullable StoredGroup stored() {
    return Objects.requireNonNull(pass).stored();
  }

  @Override
  public long[] rowIndexes() {
    return Objects.requireNonNull(pass).rowIndexes();
  }

  @Override
  public void close() throws IOException {
    Closeables.closeAll(Arrays.asList(pass, source));
  }
}
