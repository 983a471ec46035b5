package io.pqstream.iceberg;

import io.pqstream.iceberg.shim.BatchInternals;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.spark.vector.ConstantView;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.ScanTask;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * A planned scan of Iceberg's that gives batches, though a column is nested. Iceberg asks for rows
 * there only because its own vectors are flat. Its reader of batches, which applies the deletes,
 * takes ours.
 */
record BatchedScan(Scan stock) implements SupportsRuntimeV2Filtering {
  /** With decimals, the types that Iceberg can show without their deleted rows. */
  private static final Set<String> TYPES =
      Set.of(
          "struct array map boolean integer long float double date timestamp timestamp_ntz string binary"
              .split(" "));

  /** Returns null unless batches are known to hold the same rows. */
  static @Nullable Scan of(Scan stock) {
    StructType columns = stock.readSchema();
    if (TypeTrees.anyMatch(columns, type -> !isKnown(type))
        // Iceberg marks deleted rows only in a vector of its own, which rows cannot fill.
        || Arrays.asList(columns.fieldNames()).contains(MetadataColumns.IS_DELETED.name())) {
      return null;
    }
    BatchInternals batch = BatchInternals.of(stock.toBatch());
    return batch != null
            && batch.taskGroups().stream()
                .allMatch(group -> group.tasks().stream().allMatch(BatchedScan::suitsBatches))
        ? new BatchedScan(stock)
        : null;
  }

  private static boolean isKnown(DataType type) {
    return type instanceof DecimalType || TYPES.contains(type.typeName());
  }

  /** Iceberg tests equality deletes row by row, so batches would gain nothing under them. */
  private static boolean suitsBatches(ScanTask task) {
    return task instanceof FileScanTask file
        && !file.isDataTask()
        && file.file().format() == FileFormat.PARQUET
        && file.deletes().stream().allMatch(each -> each.content() == FileContent.POSITION_DELETES);
  }

  @Override
  public Batch toBatch() {
    return new Splits(stock.toBatch(), readSchema());
  }

  @Override
  public StructType readSchema() {
    return stock.readSchema();
  }

  @Override
  public String description() {
    return stock.description();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return stock.supportedCustomMetrics();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return stock.reportDriverMetrics();
  }

  @Override
  public NamedReference[] filterAttributes() {
    return stock instanceof SupportsRuntimeV2Filtering scan
        ? scan.filterAttributes()
        : new NamedReference[0];
  }

  @Override
  public void filter(Predicate[] predicates) {
    ((SupportsRuntimeV2Filtering) stock).filter(predicates);
  }

  /** Spark compares these to reuse an exchange. */
  private record Splits(Batch stock, StructType columns) implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      return stock.planInputPartitions();
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      BatchInternals batch = BatchInternals.of(stock);
      PartitionReaderFactory rows = stock.createReaderFactory();
      return batch == null ? rows : new Readers(rows, batch.columnar(), columns);
    }
  }

  private record Readers(
      PartitionReaderFactory rows, PartitionReaderFactory batches, StructType columns)
      implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return rows.createReader(partition);
    }

    /** A task may find pqstream turned off, if that was done after the query was planned. */
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return IcebergSupport.servesThisTask()
          ? batches.createColumnarReader(partition)
          : new SingleRows(createReader(partition), columns);
    }
  }

  private record SingleRows(PartitionReader<InternalRow> rows, StructType columns)
      implements PartitionReader<ColumnarBatch> {
    @Override
    public boolean next() throws IOException {
      return rows.next();
    }

    @Override
    public ColumnarBatch get() {
      return ConstantView.batchOf(rows.get(), columns);
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return rows.currentMetricsValues();
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }
}
