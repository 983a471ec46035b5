package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.mebibytes;

import io.pqstream.benchmarks.data.Payloads;
import io.pqstream.benchmarks.harness.Fork;
import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** Finds by bisection the smallest heap in which a whole Spark writes 200 values of 6 MB. */
final class SmallestHeap {
  private static final int VALUES = Settings.scale(200, 2);
  private static final int VALUE_BYTES = 6_000_000;

  /** The heaps to try, in MiB. */
  private static final List<Integer> HEAPS =
      Settings.smoke()
          ? List.of(48, 256)
          : List.of(
              96, 128, 160, 192, 256, 384, 512, 768, 1024, 1536, 2048, 2560, 3072, 4096, 6144);

  private SmallestHeap() {}

  static void measure() throws IOException, InterruptedException {
    ResultTable table =
        new ResultTable("writer-heap", "writer", "succeeds in", "runs out of memory in");
    bisect(table, "pqstream", "pqstream");
    bisect(table, "Spark's writer", "parquet");
    table.publish();
  }

  private static void bisect(ResultTable table, String writer, String format)
      throws IOException, InterruptedException {
    int fails = -1;
    int succeeds = HEAPS.size();
    while (succeeds - fails > 1) {
      int middle = (fails + succeeds) / 2;
      if (succeedsIn(HEAPS.get(middle), format)) {
        succeeds = middle;
      } else {
        fails = middle;
      }
    }
    table.add(writer, heap(succeeds), heap(fails));
  }

  private static String heap(int index) {
    return index < 0 || index == HEAPS.size()
        ? "none tried"
        : mebibytes(HEAPS.get(index) * 1024.0 * 1024);
  }

  private static boolean succeedsIn(int heap, String format)
      throws IOException, InterruptedException {
    Path scratch = Files.createDirectories(WriterSuite.output(format));
    try {
      Path log = scratch.resolve("log");
      boolean success = Fork.attempt(heap, log, SmallestHeap.class, format) == 0;
      String output = Files.readString(log);
      if (!success && !output.contains("OutOfMemoryError") && !output.contains("HeapExhausted")) {
        throw new IllegalStateException(format + " failed, and not for want of memory:\n" + output);
      }
      System.out.println(format + " in " + heap + " MiB: " + (success ? "succeeds" : "fails"));
      return success;
    } finally {
      Generated.delete(scratch);
    }
  }

  /** Makes one attempt, in the heap that this JVM has. */
  public static void main(String[] arguments) throws IOException {
    String format = arguments[0];
    Path scratch = WriterSuite.output(format);
    String path = scratch.resolve("table").toString();
    Map<String, String> settings =
        Map.of(
            // Spark otherwise refuses to start in less than 450 MiB.
            "spark.testing.reservedMemory",
            "0",
            // A JVM that runs out of memory cleans nothing up.
            "spark.local.dir",
            scratch.toString());
    try (SparkSession spark = LocalSpark.start(1, settings)) {
      MapFunction<Long, byte[]> value = row -> Payloads.base64(row, VALUE_BYTES);
      spark
          .range(0, VALUES, 1, 1)
          .map(value, Encoders.BINARY())
          .write()
          .format(format)
          .option("compression", "zstd")
          .save(path);
      long rows = spark.read().parquet(path).count();
      if (rows != VALUES) {
        throw new IllegalStateException("Wrote " + rows + " rows instead of " + VALUES);
      }
    }
  }
}
