package io.pqstream.benchmarks.data;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Tables of particular shapes, which one Spark task writes with Snappy. */
public final class Tables {
  private static final List<String> WIDE_COLUMNS =
      List.of(
          "pmod(hash(id, #), 1000)",
          "pmod(xxhash64(id, #), 1000000000)",
          "hash(id, #) / 1000",
          "concat('v', pmod(hash(id, #), 200))");

  private Tables() {}

  /** Structs, a list of numbers, a list of structs and a map, with some nulls. */
  public static Path nested(SparkSession spark) throws IOException {
    return table(
        spark,
        "nested",
        Settings.scale(2_000_000, 2_000),
        Map.of(),
        "id",
        """
        if(id % 20 = 0, null, named_struct('name', concat('user ', pmod(hash(id), 100000)),
          'place', named_struct('x', hash(id, 1) / 1000, 'y', hash(id, 2) / 1000))) as customer\
        """,
        "transform(sequence(0, pmod(hash(id, 3), 8)), i -> pmod(hash(id, i), 5000)) as scores",
        """
        transform(sequence(0, pmod(hash(id, 4), 4)), i -> named_struct(
          'sku', concat('sku-', pmod(hash(id, i), 2000)), 'quantity', nullif(i, 2))) as items\
        """,
        "map('clicks', id % 100, concat('tag', id % 50), id) as counters");
  }

  /** 1,000 columns: integers, longs, doubles and strings in turn. */
  public static Path wide(SparkSession spark) throws IOException {
    String[] columns =
        IntStream.range(0, Settings.scale(1_000, 120))
            .mapToObj(
                i ->
                    (WIDE_COLUMNS.get(i % WIDE_COLUMNS.size()) + " as c#")
                        .replace("#", Integer.toString(i)))
            .toArray(String[]::new);
    return table(spark, "wide", Settings.scale(50_000, 100), Map.of(), columns);
  }

  /** 2,000 files of 500 rows. */
  public static Path smallFiles(SparkSession spark) throws IOException {
    return events(
        spark, "small-files", Settings.scale(2_000, 10) * 500, Map.of("maxRecordsPerFile", "500"));
  }

  /** One file with one row group of 1 GB, in pages of the usual size. */
  public static Path oneRowGroup(SparkSession spark) throws IOException {
    return events(
        spark,
        "row-group",
        Settings.scale(28_000_000, 50_000),
        Map.of("parquet.block.size", Integer.toString(Integer.MAX_VALUE)));
  }

  private static Path events(SparkSession spark, String name, int rows, Map<String, String> options)
      throws IOException {
    return table(
        spark,
        name,
        rows,
        options,
        "id",
        "xxhash64(id) as device",
        "pmod(hash(id), 1000) as kind",
        "xxhash64(id, 1) / 1000 as reading",
        "hex(xxhash64(id, 2)) as trace");
  }

  private static Path table(
      SparkSession spark, String name, int rows, Map<String, String> options, String... columns)
      throws IOException {
    return Generated.once(
        name,
        path ->
            spark
                .range(0, rows, 1, 1)
                .selectExpr(columns)
                .write()
                .options(options)
                .parquet(path.toString()));
  }
}
