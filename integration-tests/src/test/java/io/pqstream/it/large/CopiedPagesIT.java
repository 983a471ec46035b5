package io.pqstream.it.large;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.it.harness.BytesCopied;
import io.pqstream.it.harness.SparkJvm;
import io.pqstream.testing.TestKeys;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** References that reach the writer have their pages copied, and give the rows that Spark gives. */
class CopiedPagesIT {
  private static final int VALUE = 60_000;

  /**
   * A value after a null or a small one shares its page. So of the 24 rows, 16 have a page to
   * themselves in {@code blob}, 16 in {@code image}, and all in {@code text}.
   */
  private static final String[] COLUMNS = {
    "id",
    "int(id % 3) part",
    "if(id % 12 = 3, null, binary(repeat(sha1(string(id)), if(id % 12 = 7, 1, 1500)))) blob",
    "if(id % 12 = 5, null, named_struct('bytes', if(id % 12 = 9, null,"
        + " binary(repeat(sha1(string(-id)), 1500))), 'path', nullif(string(id), '2'))) image",
    "nullif(repeat(concat('é€', lpad(id, 5, '0')), 6000), '') text"
  };

  private static final int LONE_VALUES = 56;
  private static final Map<String, String> PLAIN = Map.of("compression", "none");

  private static String table;

  private interface Query extends Serializable {
    Dataset<Row> of(Dataset<Row> rows);
  }

  private interface Save extends Serializable {
    void to(DataFrameWriter<Row> writer, String path);
  }

  /** A job, and the number of values whose pages it copies. */
  private enum Job {
    SHUFFLE(LONE_VALUES, rows -> rows.repartition(2, col("part"))),
    SORT_WITHOUT_ADAPTIVE_PLANS(
        LONE_VALUES, rows -> under("spark.sql.adaptive.enabled", false, rows).orderBy("part")),
    PARTITIONED(LONE_VALUES, rows -> rows, (out, path) -> out.partitionBy("part").parquet(path)),
    BUCKETED(LONE_VALUES, rows -> rows, (out, path) -> asTable(out.bucketBy(2, "id"), path)),
    BUCKETED_BY_A_VALUE(
        LONE_VALUES - 24, rows -> rows, (out, path) -> asTable(out.bucketBy(2, "text"), path)),
    FEW_ROWS_A_FILE(
        LONE_VALUES,
        CopiedPagesIT::sorted,
        (out, path) -> out.option("maxRecordsPerFile", 5).parquet(path)),
    SMALL_BUDGET_AND_ROW_GROUPS(
        LONE_VALUES,
        CopiedPagesIT::sorted,
        (out, path) ->
            out.option("memoryBudget", "1m").option("rowGroupSize", "300k").parquet(path)),
    CONCURRENT_WRITERS(
        0,
        rows -> sorted(under("spark.sql.maxConcurrentOutputFileWriters", 2, rows)),
        (out, path) -> out.partitionBy("part").parquet(path)),
    OUTER_JOIN(
        LONE_VALUES,
        rows -> rows.hint("merge").join(rows.sparkSession().range(-3, 27), "id", "right")),
    UNION(2 * 24, rows -> sorted(rows.union(rows).select("id", "text"))),
    /** A field that leaves its struct has other levels. */
    REORDERED_AND_RENAMED(
        24, rows -> sorted(rows).selectExpr("text words", "image.bytes", "-id id")),
    USED_TWICE(2 * 24, rows -> sorted(rows).selectExpr("id", "text", "text again")),
    /** The function gets a value of its own. */
    ALSO_COMPUTED_ON(
        16 + 24, rows -> sorted(rows).selectExpr("id", "blob", "text", "concat(text, id) longer")),
    ANOTHER_CODEC(
        0, CopiedPagesIT::sorted, (out, path) -> out.option("compression", "gzip").parquet(path)),
    BLOOM_FILTER(
        LONE_VALUES - 24,
        CopiedPagesIT::sorted,
        (out, path) -> out.option("parquet.bloom.filter.enabled#text", true).parquet(path)),
    TURNED_OFF(0, rows -> sorted(under("spark.pqstream.copyColumns", false, rows)));

    final int copied;
    final Query query;
    final Save save;

    Job(int copied, Query query) {
      this(copied, query, DataFrameWriter::parquet);
    }

    Job(int copied, Query query, Save save) {
      this.copied = copied;
      this.query = query;
      this.save = save;
    }
  }

  @BeforeAll
  static void writeTable(@TempDir Path folder) {
    String path = folder.resolve("a table").toString();
    table = path;
    SparkJvm.switched().run(spark -> write(spark, PLAIN, path));
  }

  @Test
  @Tag("everySpark")
  void aSortCopiesEachValueThatHasAPageToItself(@TempDir Path folder) {
    String in = table;
    String out = folder + "/out";
    SparkJvm.switched()
        .run(
            spark -> {
              assertThat(compare(spark, in, out, CopiedPagesIT::sorted, DataFrameWriter::parquet))
                  .isEqualTo(LONE_VALUES);
              Dataset<Row> copy = spark.read().parquet(out);
              assertThat(ids(copy.orderBy("_metadata.file_name", "_metadata.row_index")))
                  .isEqualTo(ids(sorted(copy)));
              // Spark's reader goes by the page index here.
              assertThat(ids(copy.where("text > 'é€00021' or blob is null")))
                  .containsExactlyInAnyOrder(3L, 15L, 21L, 22L, 23L);
            });
  }

  @ParameterizedTest
  @EnumSource
  @Tag("ci")
  void otherJobs(Job job, @TempDir Path folder) {
    String in = table;
    String out = folder + "/out";
    SparkJvm.switched()
        .run(
            spark ->
                assertThat(compare(spark, in, out, job.query, job.save)).isEqualTo(job.copied));
  }

  @Test
  @Tag("ci")
  void requiredValuesAreEncodedAgain(@TempDir Path folder) {
    String root = folder.toString();
    SparkJvm.switched()
        .run(
            spark -> {
              spark
                  .range(0, 9, 1, 1)
                  .selectExpr("id", "coalesce(repeat(sha1(string(id)), 1500), '') text")
                  .write()
                  .options(PLAIN)
                  .option("pageSize", "32k")
                  .parquet(root + "/in");
              Save save = DataFrameWriter::parquet;
              assertThat(compare(spark, root + "/in", root + "/out", CopiedPagesIT::sorted, save))
                  .isZero();
            });
  }

  @Test
  @Tag("ci")
  void tasksThatShareARowGroupCopyEachPageOnce(@TempDir Path folder) {
    String root = folder.toString();
    SparkJvm.switched()
        .run(
            spark -> {
              spark
                  .range(0, 40, 1, 1)
                  .selectExpr("id", "nullif(repeat(sha1(string(id)), 30000), '') text")
                  .write()
                  .options(PLAIN)
                  .parquet(root + "/in");
              spark.conf().set("spark.sql.files.maxPartitionBytes", "17m");
              Query most = rows -> rows.where("id % 10 <> 4");
              assertThat(
                      compare(spark, root + "/in", root + "/out", most, DataFrameWriter::parquet))
                  .isEqualTo(36 * 1_200_000 / VALUE);
              Dataset<Row> files =
                  spark.read().parquet(root + "/out").select("_metadata.file_name");
              assertThat(files.distinct().count()).isGreaterThan(1);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "plainFooter columns=text"})
  @Tag("ci")
  void encryptedPagesAreNeitherMadeNorCopied(String settings, @TempDir Path folder) {
    String in = table;
    String root = folder.toString();
    SparkJvm.switched()
        .run(
            spark -> {
              Map<String, String> keys = TestKeys.options(settings);
              Dataset<Row> plain = spark.read().parquet(in);
              DataFrameWriter<Row> sealing = sorted(plain).write().options(PLAIN).options(keys);
              sealing.option("pageSize", "60k");
              assertThat(BytesCopied.by(spark, same -> sealing.parquet(root + "/sealed"))).isZero();
              for (Path file : files(root + "/sealed")) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                    .doesNotContain("00007Ã");
              }

              Dataset<Row> sealed = spark.read().options(keys).parquet(root + "/sealed");
              DataFrameWriter<Row> opening = sealed.orderBy("id").write().options(PLAIN);
              assertThat(BytesCopied.by(spark, same -> opening.parquet(root + "/out"))).isZero();
              assertThat(hashes(spark.read().parquet(root + "/out"))).isEqualTo(hashes(plain));
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "zstd", "gzip"})
  @Tag("ci")
  void aDamagedPageFailsTheJob(String codec, @TempDir Path folder) {
    String root = folder.toString();
    SparkJvm.switched()
        .run(
            spark -> {
              spark
                  .range(0, 6, 1, 1)
                  .selectExpr(
                      "id",
                      "nullif(concat_ws('', transform(sequence(1, 1500), i -> sha1(string(i * 9 + id)))), '') text")
                  .write()
                  .option("compression", codec)
                  .option("pageSize", "32k")
                  .parquet(root + "/in");
              SparkJvm.Job copy =
                  same ->
                      sorted(spark.read().parquet(root + "/in"))
                          .write()
                          .mode("overwrite")
                          .option("compression", codec)
                          .parquet(root + "/out");
              assertThat(BytesCopied.by(spark, copy)).isGreaterThan(6 * VALUE / 3);

              Path file = files(root + "/in").get(0);
              byte[] bytes = Files.readAllBytes(file);
              bytes[bytes.length * 5 / 12] ^= 1;
              Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
              Files.write(file, bytes);
              assertThatThrownBy(() -> copy.run(spark))
                  .hasStackTraceContaining(file.getFileName().toString())
                  .hasStackTraceContaining("its checksum is")
                  .hasStackTraceContaining("ChunkCopier");
              assertThat(files(root + "/out")).isEmpty();
            });
  }

  /** The function runs on the last row, after all pages were found and before any is copied. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("ci")
  void aFileThatChangesBeforeItsPagesAreCopiedFailsTheJob(boolean sorts, @TempDir Path folder) {
    String root = folder.toString();
    SparkJvm.switched()
        .run(
            spark -> {
              write(spark, PLAIN, root + "/in");
              String file = files(root + "/in").get(0).toString();
              UDF1<Long, Long> touch =
                  id -> {
                    if (id == 11) {
                      Files.setLastModifiedTime(Path.of(file), FileTime.fromMillis(1_000_000));
                    }
                    return id;
                  };
              Dataset<Row> rows = spark.read().parquet(file).select("id", "text");
              // A function that only a fetch precedes stands above it.
              Dataset<Row> touching =
                  (sorts ? rows.sortWithinPartitions("id") : rows)
                      .withColumn("n", udf(touch, DataTypes.LongType).apply(col("id")));
              assertThatThrownBy(() -> touching.write().options(PLAIN).parquet(root + "/out"))
                  .hasStackTraceContaining("FileChangedException");
              assertThat(files(root + "/out")).isEmpty();
            });
  }

  private static void write(SparkSession spark, Map<String, String> options, String path) {
    spark
        .range(0, 24, 1, 2)
        .selectExpr(COLUMNS)
        .write()
        .options(options)
        .option("pageSize", "32k")
        .parquet(path);
  }

  /** Returns the number of values that were copied, and leaves the session to plain Spark. */
  private static long compare(SparkSession spark, String in, String out, Query query, Save save)
      throws Exception {
    DataFrameWriter<Row> writer = query.of(spark.read().parquet(in)).write().options(PLAIN);
    long copied = BytesCopied.by(spark, same -> save.to(writer, out));
    spark.conf().set("spark.pqstream.replaceParquet", false);
    Dataset<Row> expected = query.of(spark.read().parquet(in));
    assertThat(
            hashes(
                spark.read().schema(expected.schema()).parquet(out).selectExpr(expected.columns())))
        .isNotEmpty()
        .isEqualTo(hashes(expected));
    return copied / VALUE;
  }

  private static Dataset<Row> sorted(Dataset<Row> rows) {
    return rows.orderBy(expr("id * 7 % 24"));
  }

  private static Dataset<Row> under(String setting, Object value, Dataset<Row> rows) {
    rows.sparkSession().conf().set(setting, value.toString());
    return rows;
  }

  private static void asTable(DataFrameWriter<Row> writer, String path) {
    writer.option("path", path).saveAsTable("t" + UUID.randomUUID().toString().replace("-", ""));
  }

  private static List<Integer> hashes(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.json().hashCode()).sorted().toList();
  }

  private static List<Long> ids(Dataset<Row> rows) {
    return rows.select("id").as(Encoders.LONG()).collectAsList();
  }

  private static List<Path> files(String folder) throws IOException {
    if (!Files.exists(Path.of(folder))) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }
}
