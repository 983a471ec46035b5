package io.pqstream.benchmarks.jmh;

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
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Opens a file, reads its footer, and consumes every value of its one column, with each reader. */
public final class ColumnScan {
  private final JobConf configuration = new JobConf();
  private final StructType schema;
  private final FileVersion file;

  /** Finds the file, and sets what Spark's file format sets for its reader, at its defaults. */
  ColumnScan(ColumnCase column) throws IOException {
    Path path = column.file();
    file =
        new FileVersion(
            "file:" + path, Files.size(path), Files.getLastModifiedTime(path).toMillis(), null);
    schema = column.schema();
    configuration.set(ParquetInputFormat.READ_SUPPORT_CLASS, ParquetReadSupport.class.getName());
    configuration.set(ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(), schema.json());
    configuration.setBoolean("spark.sql.caseSensitive", false);
    configuration.setBoolean("spark.sql.parquet.binaryAsString", false);
    configuration.setBoolean("spark.sql.parquet.int96AsTimestamp", true);
    configuration.setBoolean("spark.sql.parquet.inferTimestampNTZ.enabled", true);
    configuration.setBoolean("spark.sql.legacy.parquet.nanosAsLong", false);
  }

  public static Callable<Long> bySpark(String column) throws IOException {
    return new ColumnScan(ColumnCase.valueOf(column))::spark;
  }

  public static Callable<Long> byPqStream(String column) throws IOException {
    return new ColumnScan(ColumnCase.valueOf(column))::pqstream;
  }

  long pqstream() throws IOException {
    Checksum checksum = new Checksum(schema.apply(0).dataType());
    List<Column> columns = ReaderTypes.columns(schema);
    try (Workspace workspace = Workspace.of(ReadContext.usefulBudget(columns));
        ReadContext context = new ReadContext(workspace, ReadOptions.DEFAULT);
        FileSource source = new FileSources(configuration, FetchOptions.DEFAULT).open(file)) {
      // Not through the footer cache, since Spark's reader has none.
      Footer footer = Footer.read(source, source.length());

      try (FileScan scan = FileScan.open(context, source, footer, ScanRequest.of(columns))) {
        ColumnVector view = VectorView.of(schema.apply(0).dataType(), scan.column(0));
        while (scan.next()) {
          checksum.add(view, scan.rowCount());
        }
      }
    }
    return checksum.value();
  }

  long spark() throws IOException, InterruptedException {
    Checksum checksum = new Checksum(schema.apply(0).dataType());
    try (VectorizedParquetRecordReader reader =
        new VectorizedParquetRecordReader(false, ReadOptions.DEFAULT.batchSize())) {
      reader.initialize(
          new FileSplit(file.hadoopPath(), 0, file.length(), new String[0]),
          new TaskAttemptContextImpl(configuration, new TaskAttemptID()));
      ColumnarBatch batch = reader.resultBatch();
      while (reader.nextBatch()) {
        checksum.add(batch.column(0), batch.numRows());
      }
    }
    return checksum.value();
  }
}
