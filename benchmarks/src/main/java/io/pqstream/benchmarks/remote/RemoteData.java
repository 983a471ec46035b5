package io.pqstream.benchmarks.remote;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** The folders of the remote suite, all written by Spark's own writer. */
final class RemoteData {
  static final int GROUPS_PER_FILE = 100;
  static final int ROWS_PER_GROUP = 100;

  private static final int STATES = 49;

  private RemoteData() {}

  /** Returns one flat folder with a file for each of 26 years and 49 states. */
  static Path manyFiles(SparkSession spark) throws IOException {
    int rows = Settings.scale(5000, 10);
    int years = Settings.scale(26, 2);
    return Generated.once(
        "remote-many-files",
        path -> {
          spark
              .range(0, (long) years * STATES * rows, 1, 2)
              .selectExpr(
                  "2020 - id div " + STATES * rows + " as year",
                  "concat('S', lpad(cast(id div "
                      + rows
                      + " % "
                      + STATES
                      + " as string), 2, '0')) as state",
                  "id % 100 as load",
                  "rand(1) as co2")
              .write()
              .option("maxRecordsPerFile", rows)
              .parquet(path.toString());
        });
  }

  /** Returns a folder with one file of 16 columns of random longs. */
  static Path largeFile(SparkSession spark, int rowGroupMebibytes) throws IOException {
    return Generated.once(
        "remote-large-" + rowGroupMebibytes,
        path ->
            spark
                .range(0, Settings.scale(4_000_000, 20_000), 1, 1)
                .selectExpr(columns(16, "xxhash64(id, %1$d) as c%1$d"))
                .write()
                .option("parquet.block.size", (long) rowGroupMebibytes << 20)
                .option("parquet.enable.dictionary", false)
                .parquet(path.toString()));
  }

  /**
   * Returns files of 100 row groups and 20 columns. All but the one with negative values are alike.
   */
  static Path manyRowGroups(SparkSession spark, int files) throws IOException {
    return Generated.once(
        "remote-many-row-groups",
        path -> {
          long rows = GROUPS_PER_FILE * ROWS_PER_GROUP;
          spark
              .range(-rows, rows, 1, 2)
              .selectExpr(columns(20, "id * (%1$d + 1) as c%1$d"))
              .write()
              .option("parquet.block.size", 1)
              .parquet(path.toString());
          Path positive = Generated.parquetFiles(path).get(1);
          for (int copy = 2; copy < files; copy++) {
            Files.createLink(path.resolve("same-" + copy + ".parquet"), positive);
          }
        });
  }

  private static String[] columns(int count, String pattern) {
    return IntStream.range(0, count)
        .mapToObj(i -> String.format(Locale.ROOT, pattern, i))
        .toArray(String[]::new);
  }
}
