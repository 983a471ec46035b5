package io.pqstream.benchmarks.suites;

import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.memory.Workspace;
import io.pqstream.read.FileScan;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ReadOptions;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.type.Column;
import io.pqstream.spark.types.ReaderTypes;
import io.pqstream.spark.vector.VectorView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads one file with pqstream's reader alone, outside Spark, in the budget that it asks for. */
final class DirectReader {
  private static final Configuration HADOOP = new Configuration();

  private final Path file;
  private final StructType schema;
  private long peakCharged;

  DirectReader(Path file, StructType schema) {
    this.file = file;
    this.schema = schema;
  }

  static Footer footer(Path file) throws IOException {
    try (FileSource source = open(file)) {
      return Footer.read(source, source.length());
    }
  }

  /** Reads the file, its footer too, and adds up what {@code ofBatch} makes of each batch. */
  long sum(ToLongFunction<ColumnarBatch> ofBatch) throws IOException {
    List<Column> columns = ReaderTypes.columns(schema);
    try (Workspace workspace = Workspace.of(ReadContext.usefulBudget(columns));
        ReadContext context = new ReadContext(workspace, ReadOptions.DEFAULT);
        FileSource source = open(file)) {
      Footer footer = Footer.read(source, source.length());

      long sum = 0;
      try (FileScan scan = FileScan.open(context, source, footer, ScanRequest.of(columns))) {
        ColumnVector[] views = new ColumnVector[columns.size()];
        Arrays.setAll(views, i -> VectorView.of(schema.apply(i).dataType(), scan.column(i)));
        ColumnarBatch batch = new ColumnarBatch(views);
        while (scan.next()) {
          batch.setNumRows(scan.rowCount());
          sum += ofBatch.applyAsLong(batch);
        }
      }
      peakCharged = Math.max(peakCharged, workspace.budget().peak());
      return sum;
    }
  }

  /** Returns the most bytes that any read has had charged at once. */
  long peakCharged() {
    return peakCharged;
  }

  private static FileSource open(Path file) throws IOException {
    String path = new org.apache.hadoop.fs.Path(file.toUri()).toString();
    long modified = Files.getLastModifiedTime(file).toMillis();
    return new FileSources(HADOOP, FetchOptions.DEFAULT)
        .open(new FileVersion(path, Files.size(file), modified, null));
  }
}
