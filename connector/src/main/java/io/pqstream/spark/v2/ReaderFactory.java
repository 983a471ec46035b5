package io.pqstream.spark.v2;

import io.pqstream.spark.task.FileSplit;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.RunningTask;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.task.TaskReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Opens the readers of a V2 scan, which yield batches or the rows of those same batches. */
record ReaderFactory(ReadSpec spec, boolean columnar) implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return columnar;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new Batches(new TaskReader(spec), ((SplitGroup) partition).splits().iterator());
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    return new Rows(createColumnarReader(partition));
  }

  private record Batches(TaskReader reader, Iterator<FileSplit> splits)
      implements PartitionReader<ColumnarBatch> {
    @Override
    public boolean next() throws IOException {
      while (!reader.next()) {
        if (!splits.hasNext()) {
          // Operators above the scan may now have the memory, long before the task ends.
          close();
          return false;
        }
        FileSplit split = splits.next();
        RunningTask.enterFile(split.uri(), split.start(), split.length());
        reader.start(split);
      }
      return true;
    }

    @Override
    public ColumnarBatch get() {
      return reader.batch();
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return Arrays.stream(ScanMetric.values())
          .map(metric -> metric.report(reader.measure(metric)))
          .toArray(CustomTaskMetric[]::new);
    }

    @Override
    public void close() throws IOException {
      RunningTask.leaveFile();
      reader.close();
    }
  }

  private static final class Rows implements PartitionReader<InternalRow> {
    private final PartitionReader<ColumnarBatch> batches;
    private int row;
    private int rowCount;

    Rows(PartitionReader<ColumnarBatch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean next() throws IOException {
      row++;
      while (row >= rowCount) {
        if (!batches.next()) {
          return false;
        }
        row = 0;
        rowCount = batches.get().numRows();
      }
      return true;
    }

    @Override
    public InternalRow get() {
      return batches.get().getRow(row);
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return batches.currentMetricsValues();
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}
