package io.pqstream.spark.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.desc;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.spark.Queries;
import io.pqstream.spark.Route;
import io.pqstream.spark.plan.copy.BypassExec;
import io.pqstream.spark.schema.ExampleFile;
import io.pqstream.spark.shim.Lists;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.RuleSlot;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.testing.SharedSpark;
import io.pqstream.testing.TestKeys;
import io.pqstream.write.WrittenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Statistics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A write that passes columns on gives the file that rows would, and copies only where it may. */
@Tag("everySpark")
class CopyingTest extends WriteTestBase {
  private static final String[] SMALL = {
    "nullif(id, -1) id",
    "if(id % 7 = 0, null, int(id % 50)) n",
    "if(id % 11 = 0, null, concat('näme ', id % 90, repeat('x', int(id % 3) * 40))) name",
    "nullif(id / 8, -1) real",
    "nullif(cast(id * 12345678901 as decimal(30, 2)), -1) wide",
    "nullif(date_add(date'1999-12-01', int(id % 400)), date'1970-01-01') day",
    "if(id between 300 and 700, null, id % 2 = 0) flag",
    "if(id % 9 = 0, null, slice(array(float(id), null, 0f), 1, int(id % 4))) list",
    "if(id % 13 = 0, null, named_struct('a', nullif(tinyint(id % 100), -1), 'm', if(id < 0, null, map('k', nullif(id, 5))))) nested"
  };
  private static final String[] IMAGES = {
    "nullif(id, -1) id",
    "if(id % 10 = 3, null, named_struct('bytes', if(id = 8, null, binary(repeat(sha1(string(id)), 1500))), 'path', nullif(string(id % 2), ''))) image"
  };
  private static final Map<String, String> SNAPPY =
      Map.of("compression", "snappy", "rowGroupSize", "200k");

  @ParameterizedTest
  @EnumSource
  void addingAColumnCopiesTheChunks(Route route) throws Exception {
    input(rows(3000, SMALL), "parquet", Map.of("parquet.page.row.count.limit", "200"));

    long copied = compare(route, SNAPPY, all -> all.selectExpr("*", "n * 2 twice", "name again"));

    WrittenFile original = WrittenFile.onlyIn(scratch.resolve("in"));
    WrittenFile copy = WrittenFile.onlyIn(folder());
    writer(spark.read().parquet(scratch + "/in")).save(scratch + "/encoded");
    WrittenFile encoded = WrittenFile.onlyIn(scratch.resolve("encoded"));
    long bodies = 0;
    for (int leaf = 0; leaf < original.footer().getRow_groups().get(0).getColumnsSize(); leaf++) {
      bodies += original.pages(leaf).stream().mapToLong(PageHeader::getCompressed_page_size).sum();
      assertThat(copy.pages(leaf))
          .as("%s", original.chunk(leaf).getMeta_data())
          .extracting(PageHeader::getCrc)
          .isEqualTo(original.pages(leaf).stream().map(PageHeader::getCrc).toList());
      assertThat(copy.columnIndex(leaf).getNull_counts())
          .isEqualTo(original.columnIndex(leaf).getNull_counts());
      Statistics ours = copy.chunk(leaf).getMeta_data().getStatistics();
      Statistics expected = encoded.chunk(leaf).getMeta_data().getStatistics();
      assertThat(ours.getNull_count()).isEqualTo(expected.getNull_count());
      assertThat(ours.getMin_value()).isEqualTo(expected.getMin_value());
      assertThat(ours.getMax_value()).isEqualTo(expected.getMax_value());
    }
    assertThat(copied).isEqualTo(bodies);
  }

  @Test
  void aTableTooWideForGeneratedCodeIsCopiedToo() throws Exception {
    String[] columns = new String[120];
    Arrays.setAll(columns, i -> "nullif(id + " + i + ", 77) " + (i == 0 ? "id" : "c" + i));
    input(rows(100, columns), "parquet", Map.of());

    assertThat(compare(Route.V1, SNAPPY, all -> all.selectExpr("*", "c7 + c119 sum"))).isPositive();
    assertThat(compare(Route.V1, SNAPPY, all -> all.where("c100 % 3 = 0"))).isZero();
  }

  /** The files grow with their task, so Spark's order by size mixes the partitions. */
  @ParameterizedTest
  @EnumSource
  void aWriteThatKeepsItsInputsPartitionsNeedsNoSort(Route route) throws Exception {
    spark
        .range(0, 60, 1, 3)
        .selectExpr("explode(sequence(id * 1000, id * 1003)) id")
        .selectExpr(
            "nullif(id, -1) id",
            "if(id % 7 = 0, null, array(string(id), null)) names",
            "nullif(substring('ab', int(id % 3) + 1, 1), '') kind",
            "int(id % 2) half")
        .write()
        .partitionBy("kind", "half")
        .parquet(scratch + "/in");
    Dataset<Row> all = route.reader().load(scratch + "/in");

    assertThat(partitioned(all.selectExpr("id * 2 twice", "*"), "half", "kind")).isPositive();
    assertThat(partitioned(all.selectExpr("*", "'x' day"), "day", "kind")).isPositive();
    assertThat(partitioned(all.where("id % 5 > 0"), "kind")).isZero();
    writer(all.sortWithinPartitions(desc("kind"), col("half"))).mode("overwrite").save(path());
    for (Path file : WrittenFile.listIn(folder())) {
      Dataset<Row> keys = spark.read().parquet(file.toString()).select("kind", "half");
      assertThat(keys.collectAsList())
          .isEqualTo(keys.orderBy(desc("kind"), col("half")).collectAsList());
    }
    writer(all.where("half = 7")).mode("overwrite").partitionBy("kind").save(path());
    assertThat(Queries.dataFiles(folder())).isEmpty();
    // These keep their sort.
    assertThat(partitioned(all.selectExpr("*", "id % 3 third"), "half", "third")).isZero();
    assertThat(partitioned(all.selectExpr("*", "rand(1) chance"), "half")).isZero();
  }

  /** Writes with and without copying, and compares the rows. Returns the bytes copied. */
  private long partitioned(Dataset<Row> rows, String... columns) throws Exception {
    String byRows = scratch.resolve("rows").toString();
    DataFrameWriter<Row> write =
        writer(rows)
            .mode("overwrite")
            .options(Map.of("compression", "snappy", "rowGroupSize", "4k"))
            .option("maxRecordsPerFile", 500)
            .partitionBy(columns);
    long copied = bytesCopied(() -> write.save(path()));
    write.option("copyColumns", false).save(byRows);

    assertThat(rowsByPartition(path())).isEqualTo(rowsByPartition(byRows));
    return copied;
  }

  private List<Row> rowsByPartition(String folder) {
    return spark.read().parquet(folder).orderBy("id").collectAsList();
  }

  @Test
  void aRuleThatConvertsTheScansBatchesLosesNoColumn() throws Exception {
    input(rows(3000, "nullif(id, -1) id"), "parquet", Map.of());
    Rule<SparkPlan> converting =
        new Rule<>() {
          @Override
          public SparkPlan apply(SparkPlan plan) {
            return plan.transformUp(
                Plans.total(
                    node ->
                        node instanceof BypassExec
                            ? node.mapChildren(
                                scan -> new RowToColumnarExec(new ColumnarToRowExec(scan)))
                            : node));
          }
        };
    RuleSlot.AFTER_ROWS.update(spark, rules -> Lists.plus(rules, converting));
    try {
      assertThat(
              compare(
                  Route.V1, Map.of("compression", "snappy", "rowGroupSize", "100k"), all -> all))
          .isPositive();
    } finally {
      RuleSlot.AFTER_ROWS.update(
          spark, rules -> rules.stream().filter(rule -> !rule.equals(converting)).toList());
    }
  }

  @Test
  void aFilterCopiesThePagesOfLargeValues() throws Exception {
    input(
        rows(60, IMAGES),
        "pqstream",
        Map.of("compression", "none", "pageSize", "1k", "parquet.page.row.count.limit", "1"));

    long copied =
        compare(
            Route.V2,
            Map.of("compression", "none", "rowGroupSize", "1m"),
            all -> all.where("id % 10 <> 5"));

    assertThat(copied).isBetween(47 * 60_000L, 48 * 60_000L);
    assertThat(WrittenFile.onlyIn(folder()).footer().getRow_groups()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "compression, gzip",
    "pageSize, 16",
    "parquet.writer.version, v2",
    "parquet.bloom.filter.enabled, true",
    "parquet.page.row.count.limit, 100",
    "rowGroupSize, 128m",
    "rowGroupSize, 1k",
    "rowGroupDataSize, 1k"
  })
  void aFileThatTheWriterWouldNotHaveMadeIsEncodedAgain(String option, String value)
      throws Exception {
    input(rows(3000, "nullif(id, -1) id"), "parquet", Map.of());
    Map<String, String> options =
        new HashMap<>(Map.of("compression", "snappy", "rowGroupSize", "100k"));
    options.put(option, value);

    assertThat(compare(Route.V2, options, all -> all)).isZero();
    assertThat(WrittenFile.onlyIn(folder()).path())
        .hasSameBinaryContentAs(WrittenFile.onlyIn(scratch.resolve("rows")).path());
  }

  @Test
  void whatCannotBeCheckedOrBelievedIsNotCopied() throws Exception {
    String[] sound = {"nullif(id, -1) id"};
    Map<String, String> options = Map.of("compression", "snappy", "rowGroupSize", "100k");
    input(rows(3000, sound), "parquet", Map.of());
    assertThat(compare(Route.V2, options, all -> all)).isPositive();

    Path file = WrittenFile.onlyIn(scratch.resolve("in")).path();
    Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
    ExampleFile.editFooter(file, footer -> footer.setCreated_by("Polars"));
    assertThat(compare(Route.V2, options, all -> all)).isZero();

    input(rows(3000, sound), "parquet", Map.of("parquet.page.write-checksum.enabled", "false"));
    assertThat(compare(Route.V2, options, all -> all)).isZero();

    input(rows(3000, "nullif(if(id = 9, double('NaN'), id), -1) id"), "parquet", Map.of());
    assertThat(compare(Route.V2, options, all -> all)).isZero();
  }

  @Test
  void anotherCalendarIsConverted() throws Exception {
    String mode = "spark.sql.parquet.datetimeRebaseModeInWrite";
    Dataset<Row> days =
        rows(3000, "nullif(date_add(date'1000-01-01', int(id)), date'2000-01-01') id");
    SharedSpark.withSettings(Map.of(mode, "LEGACY"), () -> input(days, "parquet", Map.of()));

    SharedSpark.withSettings(
        Map.of(mode, "CORRECTED", "spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED"),
        () ->
            assertThat(
                    compare(
                        Route.V2,
                        Map.of("compression", "snappy", "rowGroupSize", "100k"),
                        all -> all))
                .isZero());
  }

  @Test
  void encryptedPagesAreNeitherCopiedNorMade() throws Exception {
    Map<String, String> keys = TestKeys.options("");
    Dataset<Row> plain = rows(3000, "nullif(concat('secret ', id), '') text");
    Map<String, String> options = Map.of("compression", "none", "rowGroupSize", "100k");
    input(plain, "parquet", Map.of("compression", "none"));
    String sealed = scratch.resolve("sealed").toString();

    writer(Route.V2.reader().load(scratch + "/in")).options(options).options(keys).save(sealed);
    long copied =
        bytesCopied(
            () ->
                writer(Route.V2.reader().options(keys).load(sealed)).options(options).save(path()));

    assertThat(Files.readString(WrittenFile.listIn(Path.of(sealed)).get(0), ISO_8859_1))
        .doesNotContain("secret 1");
    assertThat(copied).isZero();
    assertThat(readBack()).isEqualTo(plain.collectAsList());
  }

  /** The offsets are of the uncompressed size in the second page's header, and of its body. */
  @ParameterizedTest
  @CsvSource({"4, its header says", "1000, its checksum is"})
  void aDamagedPageFailsTheJob(int offset, String words) throws Exception {
    input(
        rows(6, "nullif(binary(repeat(sha1(string(id)), 1500)), X'') id"),
        "pqstream",
        Map.of("compression", "none", "pageSize", "1k"));
    WrittenFile original = WrittenFile.onlyIn(scratch.resolve("in"));
    byte[] bytes = Files.readAllBytes(original.path());
    bytes[(int) original.offsetIndex(0).getPage_locations().get(1).getOffset() + offset] ^= 2;
    Path damaged = Files.write(scratch.resolve("damaged.parquet"), bytes);

    assertThatThrownBy(
            () ->
                writer(Route.V2.reader().load(damaged.toString()))
                    .option("compression", "none")
                    .save(path()))
        .hasStackTraceContaining("damaged.parquet")
        .hasStackTraceContaining(words);
    assertThat(Files.exists(folder()) ? WrittenFile.listIn(folder()) : List.of()).isEmpty();
  }

  static LongStream seeds() {
    long first = Long.getLong("pqstream.seed", 0);
    return LongStream.range(first, first + Long.getLong("pqstream.tries", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyInputJobAndSettingsGiveTheSameRows(long seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    boolean images = seed % 3 == 2;
    String codec = pick(random, "snappy", "none", "zstd");
    input(
        spark
            .range(0, images ? 60 : 4000, 1, pick(random, 1, 1, 3))
            .selectExpr(images ? IMAGES : SMALL),
        pick(random, "parquet", "pqstream"),
        Map.of(
            "compression",
            codec,
            "parquet.enable.dictionary",
            pick(random, "true", "true", "false"),
            "parquet.block.size",
            pick(random, "60000", "900000", "99000000"),
            "parquet.page.size.row.check.min",
            "1",
            "parquet.page.row.count.limit",
            images ? pick(random, "1", "2", "9") : pick(random, "77", "20000")));
    Map<String, String> options =
        Map.of(
            "compression", pick(random, codec, codec, codec, "gzip"),
            "rowGroupSize", pick(random, "70k", "300k", "1m"),
            "memoryBudget", pick(random, "auto", "1m"),
            "maxRecordsPerFile", pick(random, "0", "0", images ? "17" : "1500"));
    String condition =
        pick(
            random,
            "true",
            "true",
            "id % 10 <> 4",
            "id between 21 and 2222",
            "rand(7) < 0.5",
            "id < 0");
    String added =
        pick(
            random,
            "1",
            "id * 2",
            "transform(array(id, null), x -> x + 1)",
            "repeat(string(id), if(id = 30, 300000, 1))",
            "_metadata.row_index");

    SharedSpark.withSettings(
        Map.of(
            "spark.sql.files.maxPartitionBytes",
            pick(random, "128m", "128m", "100k"),
            "spark.sql.files.minPartitionNum",
            "1"),
        () ->
            compare(
                pick(random, Route.values()),
                options,
                all -> all.where(condition).selectExpr("*", added + " added")));
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void input(Dataset<Row> rows, String format, Map<String, String> options) {
    rows.write().format(format).mode("overwrite").options(options).save(scratch + "/in");
  }

  /**
   * Runs a job with and without copying, and has Spark's reader and DuckDB compare the files.
   * Returns the bytes copied.
   */
  private long compare(Route route, Map<String, String> options, UnaryOperator<Dataset<Row>> job)
      throws Exception {
    String byRows = scratch.resolve("rows").toString();
    Dataset<Row> rows = job.apply(route.reader().load(scratch + "/in"));
    writer(rows).options(options).option("copyColumns", false).mode("overwrite").save(byRows);
    long copied = bytesCopied(() -> writer(rows).options(options).mode("overwrite").save(path()));

    assertThat(rowsByFile(folder())).isEqualTo(rowsByFile(Path.of(byRows)));
    if (rows.schema().apply("id").dataType().equals(DataTypes.LongType)) {
      Dataset<Row> found =
          spark
              .read()
              .parquet(path())
              .where("id in (20, 21, 59, 2222)")
              .selectExpr("to_json(struct(*))");
      assertThat(found.collectAsList())
          .hasSameElementsAs(
              spark
                  .read()
                  .parquet(byRows)
                  .where("id + 0 in (20, 21, 59, 2222)")
                  .selectExpr("to_json(struct(*))")
                  .collectAsList());
    }
    assertThat(byDuckDb(path())).isEqualTo(byDuckDb(byRows));
    return copied;
  }

  /** A file's name has its task and its number within the task, around the job's id. */
  private static List<String> rowsByFile(Path folder) throws IOException {
    List<String> files = new ArrayList<>();
    for (Path file : WrittenFile.listIn(folder).stream().sorted().toList()) {
      List<Group> rows = new WrittenFile(file).rows();
      files.add(rows.size() + " rows, hash " + rows.toString().hashCode());
    }
    return files;
  }

  private static String byDuckDb(String folder) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        ResultSet sums =
            statement.executeQuery(
                "select count(*), sum(hash(t)) from read_parquet('" + folder + "/*.parquet') t")) {
      sums.next();
      return sums.getLong(1) + " " + sums.getString(2);
    }
  }

  private static long bytesCopied(Runnable write) throws TimeoutException {
    AtomicLong sum = new AtomicLong();
    Queries.onEachTask(
        write,
        end ->
            ScalaCollections.<AccumulableInfo>list(end.taskInfo(), "accumulables").stream()
                .filter(update -> update.name().contains("bytes copied"))
                .forEach(update -> sum.addAndGet((Long) update.update().get())));
    return sum.get();
  }
}
