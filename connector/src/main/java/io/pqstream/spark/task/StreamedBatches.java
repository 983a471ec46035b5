package io.pqstream.spark.task;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.read.FileScan;
import io.pqstream.read.ReadContext;
import io.pqstream.spark.sidecar.StreamLog;
import java.io.IOException;
import org.apache.spark.sql.vectorized.ColumnVector;

/** A split as the streaming reader yields it. Owns the file's source and its scan. */
record StreamedBatches(FileSource source, FileScan scan, FileColumns columns)
    implements FileBatches {

  static FileBatches open(ReadSpec spec, ReadContext context, FileSources sources, FileSplit split)
      throws IOException {
    FileVersion listed = split.version();
    try {
      return open(spec, context, sources.open(listed), sources, split.range());
    } catch (FileChangedException e) {
      if (!StreamLog.explains(e, spec.hadoop(), listed)) {
        throw e;
      }
      FileVersion timeless = StreamLog.withoutTime(listed);
      return open(spec, context, sources.open(timeless), sources, split.range());
    }
  }

  private static FileBatches open(
      ReadSpec spec, ReadContext context, FileSource source, FileSources sources, ByteRange range)
      throws IOException {
    try {
      Footer footer = sources.footer(source);
      FileColumns columns = spec.semantics().bind(footer, spec.layout().fileSchema());
      FileScan scan =
          FileScan.open(context, source, footer, columns.projection(), spec.filters(), range);
      return new StreamedBatches(source, scan, columns);
    } catch (Throwable failure) {
      try (source) {
        throw failure;
      }
    }
  }

  @Override
  public boolean next() throws IOException {
    return scan.next();
  }

  @Override
  public int rowCount() {
    return scan.rowCount();
  }

  @Override
  public ColumnVector column(int ordinal) {
    return columns.column(scan, ordinal);
  }

  @Override
  public void close() throws IOException {
    try (source) {
      scan.close();
    }
  }
}
