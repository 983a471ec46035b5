package io.pqstream.spark.plan.scan;

import io.pqstream.format.Footer;
import io.pqstream.io.FileVersion;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.task.FileBatches;
import io.pqstream.spark.task.FileOverlay;
import io.pqstream.spark.task.FileSplit;
import io.pqstream.spark.task.OutputLayout;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.RequiredColumns;
import io.pqstream.spark.task.ScanHints;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.task.TaskReader;
import io.pqstream.spark.vector.BatchRow;
import io.pqstream.write.LonePages;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A field of files that Hadoop opens.
 *
 * @param columns the one that holds it, as the files have it
 * @param checksTimes false where the times come from a table's log, and its files never change
 */
record FileValues(String name, StructType columns, Map<String, String> options, boolean checksTimes)
    implements ValueSource {

  @Override
  public Readers prepare(SparkSession spark, int readers) {
    Map<String, String> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    own.putAll(options);
    if (readers > 1) {
      long budget =
          PqStreamOptions.of(spark, options).memoryBudget().orElse(ReadContext.usefulBudget(1));
      own.put(Objects.requireNonNull(Setting.MEMORY_BUDGET.option()), budget / readers + "b");
    }
    OutputLayout layout = OutputLayout.of(columns.add(RequiredColumns.ROW_INDEX), new StructType());
    ReadSpec spec =
        ReadSpec.of(
            spark, own, HadoopConfigurations.of(spark, own), layout, List.of(), ScanHints.NONE);
    return () -> new Reader(new TaskReader(spec));
  }

  /** Leaves out the options, which may hold secrets. */
  @Override
  public String toString() {
    return "pqstream " + name;
  }

  private final class Reader implements ValueReader {
    private final TaskReader batches;
    private int row;
    private int rowCount;

    Reader(TaskReader batches) {
      this.batches = batches;
    }

    @Override
    public void start(String uri, long length, long micros, RowSelection rows) throws IOException {
      row = rowCount;
      batches.endSplit();
      batches.start(split(uri, length, micros), new Selecting(rows));
    }

    @Override
    public @Nullable LonePages lonePages(String uri, long length, long micros) {
      return batches.lonePages(split(uri, length, micros));
    }

    private FileSplit split(String uri, long length, long micros) {
      FileVersion file =
          new FileVersion(
              new Path(URI.create(uri)).toString(), length, checksTimes ? micros / 1000 : 0, null);
      return new FileSplit(file, uri, 0, length, List.of()).wanting(FileSplit.Wanted.SCANNED);
    }

    @Override
    public @Nullable InternalRow next() throws IOException {
      while (row == rowCount) {
        if (!batches.next()) {
          return null;
        }
        row = 0;
        rowCount = batches.batch().numRows();
      }
      return BatchRow.of(batches.batch(), row++);
    }

    @Override
    public long measure(ScanMetric metric) {
      return batches.measure(metric);
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }

  private record Selecting(RowSelection rows) implements FileOverlay {
    @Override
    public ScanRequest narrow(ScanRequest request, Footer footer) {
      return request.withSelection(rows);
    }

    @Override
    public FileBatches cover(FileBatches stored) {
      return stored;
    }
  }
}
