package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.mebibytes;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.harness.Machine;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.cli.HugePageFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads a given number of huge pages with the reader alone, in the heap that this JVM has. */
final class PageAlone {
  static final StructType SCHEMA = new StructType().add("payload", DataTypes.BinaryType);

  private PageAlone() {}

  public static void main(String[] arguments) throws Exception {
    int pages = Integer.parseInt(arguments[0]);
    Path file = PageSuite.file(pages);
    // One page is warm-up enough, however many follow.
    read(new DirectReader(PageSuite.file(1), SCHEMA), 1);
    fillPageCache(file);
    DirectReader reader = new DirectReader(file, SCHEMA);
    Race race = new Race("page alone " + pages).add("pqstream", () -> read(reader, pages));
    double time = Collections.min(race.run(0, pages == 1 ? 3 : 1).values());

    double gigabytes = bytes(pages) / 1e9;
    ResultTable table =
        new ResultTable(
            "page-alone",
            "file",
            "heap",
            "time",
            "time per GB",
            "peak charged",
            "peak resident memory");
    table.add(
        String.format(Locale.ROOT, "%,d rows, %.2f GB", pages * PageSuite.ROWS, gigabytes),
        mebibytes((double) Runtime.getRuntime().maxMemory()),
        seconds(time),
        seconds(time / gigabytes),
        mebibytes((double) reader.peakCharged()),
        mebibytes(Machine.peakResidentBytes()));
    table.publish();
  }

  private static long bytes(int pages) {
    return (long) pages * PageSuite.ROWS * HugePageFile.VALUE_BYTES;
  }

  static long read(DirectReader reader, int pages) throws IOException {
    long total = reader.sum(PageAlone::lengths);
    if (total != bytes(pages)) {
      throw new IllegalStateException("Read " + total + " bytes instead of " + bytes(pages));
    }
    return total;
  }

  private static long lengths(ColumnarBatch batch) {
    long total = 0;
    for (int row = 0; row < batch.numRows(); row++) {
      total += batch.column(0).getBinary(row).length;
    }
    return total;
  }

  private static void fillPageCache(Path file) throws IOException {
    byte[] buffer = new byte[256 << 10];
    try (InputStream in = Files.newInputStream(file)) {
      int count;
      do {
        count = in.read(buffer);
      } while (count >= 0);
    }
  }
}
