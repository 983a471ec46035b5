package io.pqstream.iceberg.shim;

import io.pqstream.spark.shim.PrivateFields;
import java.lang.reflect.Constructor;
import java.util.List;
import org.apache.iceberg.ScanTaskGroup;
import org.apache.iceberg.spark.ImmutableParquetBatchReadConf;
import org.apache.iceberg.spark.ParquetBatchReadConf;
import org.apache.iceberg.spark.SparkReadConf;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/**
 * What Iceberg's {@code SparkBatch} keeps private.
 *
 * @param columnar the factory that it would choose if its columns were flat and its files Parquet
 */
public record BatchInternals(List<ScanTaskGroup<?>> taskGroups, PartitionReaderFactory columnar) {
  private static final String PACKAGE = "org.apache.iceberg.spark.source.";

  /** Returns null if Iceberg is told not to read Parquet in batches, or is not as expected. */
  public static @Nullable BatchInternals of(Batch batch) {
    if (!batch.getClass().getName().equals(PACKAGE + "SparkBatch")) {
      return null;
    }
    try {
      SparkReadConf settings = PrivateFields.get(batch, "readConf");
      Constructor<?> factory =
          Class.forName(PACKAGE + "SparkColumnarReaderFactory")
              .getDeclaredConstructor(ParquetBatchReadConf.class);
      factory.setAccessible(true);
      ParquetBatchReadConf sized =
          ImmutableParquetBatchReadConf.builder().batchSize(settings.parquetBatchSize()).build();
      return settings.parquetVectorizationEnabled()
          ? new BatchInternals(
              PrivateFields.get(batch, "taskGroups"),
              (PartitionReaderFactory) factory.newInstance(sized))
          : null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return null;
    }
  }
}
