package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.mebibytes;
import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.data.Lineitem;
import io.pqstream.benchmarks.harness.Fork;
import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Sets pqstream's writer beside Spark's: speed and size by codec, and memory. */
public final class WriterSuite {
  private static final List<String> CODECS = List.of("snappy", "zstd");

  private WriterSuite() {}

  public static void main(String[] arguments) throws Exception {
    List<String> cases = Settings.cases(arguments, List.of("snappy", "zstd", "memory", "heap"));
    List<String> codecs = cases.stream().filter(CODECS::contains).toList();
    if (!codecs.isEmpty() || Settings.prepareOnly()) {
      raceOnLineitem(codecs);
    }
    if (cases.contains("memory") && !Settings.prepareOnly()) {
      Fork.run(2 << 10, WriterMemory.class);
    }
    if (cases.contains("heap") && !Settings.prepareOnly()) {
      SmallestHeap.measure();
    }
  }

  /** Returns where a format's output goes. Whoever writes there deletes it. */
  static Path output(String format) {
    return Settings.data().resolve("written-" + format);
  }

  private static void raceOnLineitem(List<String> codecs) throws Exception {
    try (SparkSession spark = LocalSpark.start(1, Map.of())) {
      Path source = Lineitem.folder(spark);
      if (Settings.prepareOnly()) {
        return;
      }
      // Rows held in the heap cost next to nothing to produce, so the time is the writer's.
      Dataset<Row> lineitem = spark.read().parquet(source.toString()).coalesce(1).localCheckpoint();
      Row expected = Query.sumLineitem(lineitem).first();
      for (String codec : codecs) {
        race(lineitem, codec, expected);
      }
    } finally {
      Generated.delete(output("parquet"));
      Generated.delete(output("pqstream"));
    }
  }

  private static void race(Dataset<Row> lineitem, String codec, Row expected) throws Exception {
    Race race = new Race("writer " + codec);
    List<String> formats = List.of("parquet", "pqstream");
    formats.forEach(format -> race.add(format, () -> write(lineitem, format, codec)));
    List<Double> times = List.copyOf(race.run(1, 3).values());
    for (String format : formats) {
      Dataset<Row> written = lineitem.sparkSession().read().parquet(output(format).toString());
      Row actual = Query.sumLineitem(written).first();
      if (!actual.equals(expected)) {
        throw new IllegalStateException(format + " wrote " + actual + " instead of " + expected);
      }
    }
    double theirs = (double) size(output("parquet"));
    double ours = (double) size(output("pqstream"));
    ResultTable table =
        new ResultTable(
            "writer",
            "codec",
            "Spark's writer",
            "pqstream",
            "speed-up",
            "Spark's file",
            "pqstream's file",
            "size");
    table.add(
        codec,
        seconds(times.get(0)),
        seconds(times.get(1)),
        ratio(times.get(0) / times.get(1)),
        mebibytes(theirs),
        mebibytes(ours),
        String.format(Locale.ROOT, "%+.1f%%", 100 * (ours / theirs - 1)));
    table.publish();
  }

  /** Returns the number of files written. */
  private static int write(Dataset<Row> rows, String format, String codec) throws IOException {
    rows.write()
        .format(format)
        .option("compression", codec)
        .mode("overwrite")
        .save(output(format).toString());
    return Generated.parquetFiles(output(format)).size();
  }

  private static long size(Path folder) throws IOException {
    long size = 0;
    for (Path file : Generated.parquetFiles(folder)) {
      size += Files.size(file);
    }
    return size;
  }
}
