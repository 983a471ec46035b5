package io.pqstream.it.large;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.pqstream.it.HugeFiles;
import io.pqstream.it.harness.SparkJvm;
import io.pqstream.spark.explain.QueryReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Late fetches, outlines and decoded sizes, beside the same plans without them. */
@Tag("everySpark")
class LargeValuesIT {
  private static final String SWITCH = "spark.pqstream.lateFetch";

  private static SparkJvm jvm;
  private static String table;

  @BeforeAll
  static void start(@TempDir Path folder) {
    jvm = SparkJvm.switched();
    String path = folder.resolve("a table").toString();
    table = path;
    jvm.run(spark -> write(spark, path));
  }

  /** Writes 60 rows with four columns of about 50 KB, some of them null, in several row groups. */
  private static void write(SparkSession spark, String path) {
    spark
        .range(0, 60, 1, 2)
        .selectExpr(
            "id",
            "concat_ws('', transform(sequence(1, 1000), i -> sha1(string(i * 100 + id)))) noise")
        .selectExpr(
            "id",
            "if(id % 7 = 3, null, binary(concat(id, noise, repeat('x', int(id) + 9000)))) blob",
            "if(id % 11 = 0, null, if(id = 5, 'é', concat('é€', id, repeat('text ', 10000)))) text",
            "if(id % 13 = 0, null, named_struct('name', string(id), 'bytes', binary(repeat(string(id), 30000)))) doc",
            "array(repeat(string(id), 30000), null) parts",
            "int(id % 2) half")
        .write()
        .format("pqstream")
        .option("pageSize", "100k")
        .option("rowGroupDataSize", "2m")
        .partitionBy("half")
        .save(path);
  }

  private static String plan(Dataset<Row> rows) {
    return rows.queryExecution().executedPlan().toString();
  }

  private static Dataset<Row> topThree(Dataset<Row> rows) {
    return rows.orderBy(col("id").desc()).limit(3).selectExpr("id", "crc32(blob)");
  }

  @Test
  void aPlanThatGainsNothingStaysAsItIs() {
    String path = table;
    jvm.run(
        spark -> {
          Dataset<Row> rows = spark.read().parquet(path);
          assertThat(plan(topThree(rows))).contains("LateFetch").doesNotContain("Exchange");
          assertThat(plan(rows.where("id > 3"))).doesNotContain("LateFetch");
          assertThat(plan(rows.limit(3))).doesNotContain("LateFetch");
          assertThat(plan(rows.orderBy("blob").limit(3).select("blob")))
              .doesNotContain("LateFetch");
          assertThat(plan(topThree(rows).selectExpr("*", "input_file_name()")))
              .doesNotContain("LateFetch");
          spark.conf().set(SWITCH, false);
          String plain = plan(rows.orderBy("id").limit(3).select("id")).replaceAll("#\\d+", "");
          spark.conf().set(SWITCH, true);
          assertThat(plan(rows.orderBy("id").limit(3).select("id")).replaceAll("#\\d+", ""))
              .isEqualTo(plain);
        });
  }

  @Test
  void aFileThatWasTouchedBeforeTheScanIsFetchedFrom(@TempDir Path folder) {
    jvm.run(
        spark -> {
          write(spark, folder + "/t");
          Dataset<Row> rows = spark.read().format("pqstream").load(folder + "/t");
          var expected = rows.where("id < 5").selectExpr("crc32(blob)").collectAsList();
          Dataset<Row> fetched =
              rows.hint("merge").join(spark.range(5), "id", "right").selectExpr("crc32(blob)");
          assertThat(plan(fetched)).contains("LateFetch");
          touchAll(folder);
          assertThat(fetched.collectAsList()).hasSameElementsAs(expected);
          // This action takes its references from the shuffle of the last.
          assertThat(fetched.collectAsList()).hasSameElementsAs(expected);
        });
  }

  private static void touchAll(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
      }
    }
  }

  @Test
  void aFileThatChangedAfterTheScanFailsTheQuery(@TempDir Path folder) {
    jvm.run(
        spark -> {
          write(spark, folder + "/t");
          // A second action takes the references from the shuffle of the first.
          Dataset<Row> fetch =
              spark
                  .read()
                  .format("pqstream")
                  .load(folder + "/t")
                  .orderBy("id")
                  .select("blob", "id");
          assertThat(fetch.collectAsList()).hasSize(60);
          try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList()) {
              Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
            }
          }
          assertThatThrownBy(fetch::collectAsList)
              .hasStackTraceContaining("FileChangedException")
              .hasStackTraceContaining("FetchedRows");
        });
  }

  @Test
  void lengthsPrefixesAndNullsNeedNoValues() {
    String path = table;
    jvm.run(
        spark -> {
          for (List<String> query :
              List.of(
                  List.of("count(blob)", "count(text)", "count_if(blob is null)"),
                  List.of(
                      "sum(length(blob))",
                      "max(hex(substring(blob, 1, 4)))",
                      "min(substring(text, 1, 3))",
                      "sum(octet_length(text))"))) {
            String[] results = query.toArray(String[]::new);
            spark.conf().set("spark.pqstream.replaceParquet", false);
            List<Row> expected = spark.read().parquet(path).selectExpr(results).collectAsList();
            spark.conf().set("spark.pqstream.replaceParquet", true);
            for (String format : List.of("parquet", "pqstream")) {
              assertThat(spark.read().format(format).load(path).selectExpr(results).collectAsList())
                  .isEqualTo(expected);
            }
          }
          spark.conf().set("spark.sql.adaptive.enabled", false);
          assertThat(peakMemory(spark, path, true))
              .isLessThan(peakMemory(spark, path, false) - 40_000);
        });
  }

  private static long peakMemory(SparkSession spark, String path, boolean outlines) {
    spark.conf().set(SWITCH, outlines);
    Dataset<Row> lengths = spark.read().format("pqstream").load(path).selectExpr("length(blob)");
    assertThat(lengths.collectAsList()).hasSize(60);
    return lengths
        .queryExecution()
        .executedPlan()
        .collectLeaves()
        .head()
        .metrics()
        .apply("peakReaderMemory")
        .value();
  }

  /** 600 MB of values take a thousandth of that on disk. */
  @Test
  void valuesThatCompressWellAreNeitherBroadcastNorLeftToOneTask(@TempDir Path folder) {
    jvm.run(
        spark -> {
          String path = folder + "/t";
          spark
              .range(0, 600, 1, 6)
              .selectExpr("id", "concat(sha2(string(id), 512), repeat('x', 1000000)) text")
              .write()
              .format("pqstream")
              .save(path);
          spark.conf().set(SWITCH, false);
          spark.conf().set("spark.sql.adaptive.enabled", false);
          for (String format : List.of("parquet", "pqstream")) {
            Dataset<Row> rows = spark.read().format(format).load(path);
            assertThat(plan(rows.join(spark.range(10_000_000), "id"))).doesNotContain("Broadcast");
            Dataset<Row> sum = rows.selectExpr("sum(crc32(text))");
            SparkPlan scan = sum.queryExecution().executedPlan().collectLeaves().head();
            assertThat(scan.executeColumnar().getNumPartitions()).isGreaterThanOrEqualTo(5);
            assertThat(rows.javaRDD().getNumPartitions())
                .isEqualTo(rows.select("id").javaRDD().getNumPartitions());
          }
        });
  }

  @Test
  void noOptionAndNoSchemaCanChangeTheValuesThatAScanGives() {
    String path = table;
    jvm.run(
        spark -> {
          Metadata asking = new MetadataBuilder().putLong("pqstream.outline", 1).build();
          for (String format : List.of("parquet", "pqstream")) {
            Row row =
                spark
                    .read()
                    .format(format)
                    .schema(
                        new StructType()
                            .add("id", "long")
                            .add("text", DataTypes.StringType, true, asking))
                    .option("pqstream.outline.text", "1")
                    .option("pqstream.goal", "{}")
                    .load(path)
                    .where("id = 5")
                    .head();
            assertThat(row.getString(1)).isEqualTo("é");
          }
        });
  }

  /**
   * Before 4.1, Spark reads a struct as null where a file lacks all the fields that are asked for.
   */
  @Test
  void aStructIsWholeThoughItsFileLacksTheSmallFields(@TempDir Path folder) {
    jvm.run(
        spark -> {
          spark
              .range(0, 4, 1, 1)
              .selectExpr(
                  "id", "if(id = 2, null, named_struct('bytes', repeat(string(id), 90000))) image")
              .write()
              .parquet(folder + "/t");
          spark.conf().set("spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", true);
          Dataset<Row> sorted =
              spark
                  .read()
                  .schema("id long, image struct<bytes: string, path: string>")
                  .parquet(folder + "/t")
                  .orderBy(col("id").desc());
          assertThat(plan(sorted)).contains("LateFetch");
          assertThat(sorted.collectAsList())
              .extracting(row -> row.isNullAt(1) ? null : row.getStruct(1).getString(0))
              .containsExactly("3".repeat(90000), null, "1".repeat(90000), "0".repeat(90000));
        });
  }

  /** {@code randomSplit} sorts by every column, and these differ only in their last bytes. */
  @Test
  void aSortComparesTheValuesThatItHasParked(@TempDir Path folder) {
    jvm.run(
        spark -> {
          spark
              .range(0, 24, 1, 1)
              .selectExpr(
                  "id % 2 tied",
                  "named_struct('text', concat(repeat('x', if(id % 5 = 0, 9, 600000)), id * 7 % 24),"
                      + " 'more', if(id % 3 = 0, null, struct(nullif(id, 4) / 3.0, array(id, null), '',"
                      + " timestamp_ntz '2026-01-31 12:00:00'))) doc",
                  "id")
              .write()
              .parquet(folder + "/t");
          List<List<Row>> results = new ArrayList<>();
          for (boolean isOn : List.of(true, false)) {
            spark.conf().set("spark.pqstream.replaceParquet", isOn);
            Dataset<Row> half =
                spark
                    .read()
                    .parquet(folder + "/t")
                    .randomSplit(new double[] {1, 1}, 7)[0]
                    .selectExpr("id", "md5(doc.text)", "doc.more");
            results.add(half.collectAsList());
            assertThat(plan(half).contains("doc_place")).isEqualTo(isOn);
          }
          assertThat(results.get(0)).isNotEmpty().isEqualTo(results.get(1));
        });
  }

  /** The heap holds a value four times, and not a fifth. */
  @Test
  void aStructIsParkedWithoutACopy(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("large.parquet");
    long digest = HugeFiles.plainPage(file, CompressionCodecName.ZSTD, 2, 100_000_000);
    String path = file.toString();
    jvm.run(
        spark -> {
          Dataset<Row> sum =
              spark
                  .read()
                  .parquet(path)
                  .selectExpr("id", "struct(id, payload) doc")
                  .randomSplit(new double[] {1}, 7)[0]
                  .selectExpr("sum(crc32(doc.payload) * (id + 1))");
          assertThat(sum.collectAsList()).containsExactly(RowFactory.create(digest));
          assertThat(plan(sum)).contains("doc_place");
        });
  }

  @Test
  void aShuffleOfReferencesLeavesTheValuesTheirTasks() {
    String path = table;
    jvm.run(
        spark -> {
          spark.conf().set("spark.sql.shuffle.partitions", 8);
          spark.conf().set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1m");
          Dataset<Row> sorted = spark.read().parquet(path).orderBy("id");
          assertThat(plan(sorted)).contains("LateFetch");
          assertThat(sorted.queryExecution().toRdd().getNumPartitions()).isEqualTo(8);
          assertThat(sorted.collectAsList())
              .extracting(row -> row.getLong(0))
              .hasSize(60)
              .isSorted();
        });
  }

  @Test
  void theReportWarnsOfAnOperatorThatWillNotFit(@TempDir Path folder) {
    jvm.run(
        spark -> {
          spark
              .range(0, 400, 1, 2)
              .selectExpr("id", "concat(id, repeat('x', 1000000)) text")
              .write()
              .parquet(folder + "/t");
          Dataset<Row> rows = spark.read().parquet(folder + "/t");
          Function<Dataset<Row>, List<String>> warnings =
              query ->
                  new QueryReport(spark, taker -> null)
                      .of(query).stream()
                          .filter(line -> line.step().equals("warning"))
                          .map(QueryReport.Line::detail)
                          .toList();
          assertThat(warnings.apply(rows.selectExpr("collect_set(text)")))
              .singleElement(STRING)
              .contains(
                  "aggregate that collects", "column text", "needs a heap of", "collect_list");
          assertThat(warnings.apply(rows.orderBy("text").limit(300)))
              .singleElement(STRING)
              .contains("the top 300 rows");
          assertThat(warnings.apply(rows.orderBy("id").limit(300))).isEmpty();
          assertThat(warnings.apply(rows.orderBy("text"))).isEmpty();
        });
  }
}
