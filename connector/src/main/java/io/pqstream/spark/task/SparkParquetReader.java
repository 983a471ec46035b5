package io.pqstream.spark.task;

import io.pqstream.format.CorruptFileException;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.PqStreamFileFormat;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;

/**
 * The fallback: Spark's vectorized reader, as Spark's own format sets it up. That way it follows
 * every setting of the running version, including those that are newer than this code.
 */
public final class SparkParquetReader implements Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // Spark's closure is serializable.
  private final @Nullable Function1<PartitionedFile, Iterator<Object>> reader;

  private final String whyUnavailable;

  private SparkParquetReader(
      @Nullable Function1<PartitionedFile, Iterator<Object>> reader, String whyUnavailable) {
    this.reader = reader;
    this.whyUnavailable = whyUnavailable;
  }

  /** Prepares on the driver. Most scans never fall back, so a failure waits for one that does. */
  public static SparkParquetReader of(
      SparkSession spark,
      Map<String, String> options,
      Configuration hadoop,
      StructType required,
      List<Filter> filters) {
    try {
      return new SparkParquetReader(
          SparkInternal.PARQUET_READER.require(
              () -> build(spark, options, hadoop, required, filters)),
          "");
    } catch (UnsupportedOperationException e) {
      return new SparkParquetReader(null, String.valueOf(e.getMessage()));
    }
  }

  private static Function1<PartitionedFile, Iterator<Object>> build(
      SparkSession spark,
      Map<String, String> options,
      Configuration hadoop,
      StructType required,
      List<Filter> filters) {
    ParquetFileFormat format = new ParquetFileFormat();
    SparkSession session = format.supportBatch(spark, required) ? spark : vectorizing(spark);
    if (!format.supportBatch(session, required)) {
      throw new UnsupportedOperationException("It does not read " + required.simpleString() + ".");
    }
    Map<String, String> batched = new HashMap<>(options);
    batched.put(PqStreamFileFormat.RETURNING_BATCH, "true");
    return ByName.call(
        format,
        "buildReaderWithPartitionValues",
        session,
        required,
        new StructType(),
        required,
        ScalaCollections.toScala(filters),
        ScalaCollections.toScala(batched),
        HadoopConfigurations.quickToSend(hadoop));
  }

  /** Returns a session like {@code spark}, but in which the vectorized reader is on. */
  private static SparkSession vectorizing(SparkSession spark) {
    SparkSession copy = spark.newSession();
    ScalaCollections.toJava(spark.conf().getAll())
        .forEach(
            (key, value) -> {
              if (copy.conf().isModifiable(key)) {
                copy.conf().set(key, value);
              }
            });
    copy.conf().set("spark.sql.parquet.enableVectorizedReader", "true");
    copy.conf().set("spark.sql.parquet.enableNestedColumnVectorizedReader", "true");
    return copy;
  }

  /** Opens a split in a task. */
  public FileBatches open(FileSplit split) {
    Function1<PartitionedFile, Iterator<Object>> read = reader;
    if (read == null) {
      throw new UnsupportedOperationException(
          split.version().path() + " needs Spark's own reader. " + whyUnavailable);
    }
    return new Batches(
        reportingCorruption(
            () -> SparkInternal.PARQUET_READER.require(() -> read.apply(file(split)))));
  }

  private static PartitionedFile file(FileSplit split) {
    return new PartitionedFile(
        InternalRow.empty(),
        SparkPath.fromUrlString(split.uri()),
        split.start(),
        split.length(),
        new String[0],
        split.version().modificationTime(),
        split.version().length(),
        ScalaCollections.toScala(Map.of()));
  }

  /** parquet-java has no one type for bad bytes, and wraps failures of I/O in the same ones. */
  private static <T> T reportingCorruption(Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      boolean undecodable = e instanceof ParquetDecodingException && e.getCause() == null;
      if (undecodable || String.valueOf(e.getMessage()).contains("is not a Parquet file")) {
        throw new CorruptFileException(String.valueOf(e.getMessage()), e);
      }
      throw e;
    }
  }

  private static final class Batches implements FileBatches {
    private final Iterator<Object> batches;
    private @Nullable ColumnarBatch current;

    Batches(Iterator<Object> batches) {
      this.batches = batches;
    }

    @Override
    public boolean next() {
      boolean found = reportingCorruption(batches::hasNext);
      current = found ? (ColumnarBatch) batches.next() : null;
      return found;
    }

    @Override
    public int rowCount() {
      return Objects.requireNonNull(current).numRows();
    }

    @Override
    public ColumnVector column(int ordinal) {
      return Objects.requireNonNull(current).column(ordinal);
    }

    @Override
    public void close() throws IOException {
      if (batches instanceof Closeable open) {
        open.close();
      }
    }
  }
}
