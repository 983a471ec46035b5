package io.pqstream.benchmarks.jmh;

import io.pqstream.benchmarks.harness.LocalSpark;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What {@link ColumnScan} does, through Spark's V2 interfaces, which every pqstream jar has. Spark
 * plans the scan once, and the calling thread reads it with no job.
 */
public final class SourceScan implements Callable<Long> {
  private final DataType type;
  private final InputPartition[] partitions;
  private final PartitionReaderFactory readers;

  private SourceScan(DataType type, Batch batch) {
    this.type = type;
    this.partitions = batch.planInputPartitions();
    this.readers = batch.createReaderFactory();
  }

  /** Returns a scan by the jar on this class loader. */
  public static Callable<Long> of(String name) throws IOException {
    ColumnCase column = ColumnCase.valueOf(name);
    SparkPlan plan =
        LocalSpark.start(1, Map.of())
            .read()
            .format("pqstream")
            .schema(column.schema())
            .load(column.file().toString())
            .queryExecution()
            .sparkPlan();
    BatchScanExec scan = (BatchScanExec) plan.collectLeaves().head();
    return new SourceScan(column.schema().apply(0).dataType(), scan.batch());
  }

  @Override
  public Long call() throws IOException {
    Checksum checksum = new Checksum(type);
    for (InputPartition partition : partitions) {
      try (PartitionReader<ColumnarBatch> reader = readers.createColumnarReader(partition)) {
        while (reader.next()) {
          ColumnarBatch batch = reader.get();
          checksum.add(batch.column(0), batch.numRows());
        }
      }
    }
    return checksum.value();
  }
}
