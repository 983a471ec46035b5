package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.mebibytes;
import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.data.PlainFiles;
import io.pqstream.benchmarks.harness.Machine;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Shows how the reader's time and memory grow from 1,000 columns to 10,000. */
public final class ColumnsSuite {
  private final int columns;
  private final DirectReader reader;

  private ColumnsSuite(int columns) throws IOException {
    this.columns = columns;
    StructField[] fields =
        IntStream.range(0, columns)
            .mapToObj(i -> DataTypes.createStructField("c" + i, DataTypes.LongType, true))
            .toArray(StructField[]::new);
    reader =
        new DirectReader(
            PlainFiles.columns(columns, Settings.scale(2_000, 10)), new StructType(fields));
  }

  public static void main(String[] arguments) throws Exception {
    Settings.cases(arguments, List.of());
    ColumnsSuite few = new ColumnsSuite(1_000);
    ColumnsSuite many = new ColumnsSuite(10_000);
    if (Settings.prepareOnly()) {
      return;
    }
    Race race =
        new Race("columns").add("1,000", few::sumOfAColumn).add("10,000", many::sumOfAColumn);
    List<Double> times = List.copyOf(race.run(5, 7).values());
    double fewCharged = (double) few.reader.peakCharged();
    double manyCharged = (double) many.reader.peakCharged();
    double fewRetained = (double) few.peakRetainedHeap();
    double manyRetained = (double) many.peakRetainedHeap();

    ResultTable table =
        new ResultTable("columns", "measure", "1,000 columns", "10,000 columns", "growth");
    table.add(
        "time", seconds(times.get(0)), seconds(times.get(1)), ratio(times.get(1) / times.get(0)));
    table.add(
        "peak charged",
        mebibytes(fewCharged),
        mebibytes(manyCharged),
        ratio(manyCharged / fewCharged));
    table.add(
        "retained heap, with the footer",
        mebibytes(fewRetained),
        mebibytes(manyRetained),
        ratio(manyRetained / fewRetained));
    table.publish();
  }

  private long sumOfAColumn() throws IOException {
    return reader.sum(this::sumOfAll) / columns;
  }

  private long sumOfAll(ColumnarBatch batch) {
    long sum = 0;
    int rows = batch.numRows();
    for (int ordinal = 0; ordinal < columns; ordinal++) {
      ColumnVector column = batch.column(ordinal);
      for (int row = 0; row < rows; row++) {
        sum += column.getLong(row);
      }
    }
    return sum;
  }

  private long peakRetainedHeap() throws IOException {
    long before = Machine.retainedHeap();
    AtomicLong peak = new AtomicLong();
    reader.sum(batch -> peak.accumulateAndGet(Machine.retainedHeap(), Math::max));
    return peak.get() - before;
  }
}
