package io.pqstream.spark.plan.compute;

import static io.pqstream.testing.SharedSpark.session;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.testing.SharedSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is computed in a scan, beside what Spark computes on the rows of its own reader. */
@Tag("everySpark")
class ComputeTest {
  private static final String FAILS = "fails: ";
  private static String table = "";

  @BeforeAll
  static void write(@TempDir Path folder) {
    table = folder.resolve("edges").toString();
    SharedSpark.withSettings(
        Map.of("spark.sql.datetime.java8API.enabled", "true"),
        () ->
            session()
                .createDataFrame(EdgeValues.rows(1, 6000), StructType.fromDDL(EdgeValues.SCHEMA))
                .selectExpr("*", "cast(raw as string) text")
                .coalesce(1)
                .write()
                .option("parquet.dictionary.page.size", 4000)
                .option("parquet.page.row.count.limit", 700)
                .partitionBy("part")
                .parquet(table));
  }

  /** Returns a query's rows, with the bits of each double, or the class of its error. */
  private static List<String> outcome(String format, String sql, List<String> plans) {
    session().read().format(format).load(table).createOrReplaceTempView("edges");
    Dataset<Row> query = session().sql(sql);
    try {
      return query.collectAsList().stream().map(ComputeTest::text).sorted().toList();
    } catch (Exception e) {
      Throwable cause = e;
      while (cause.getCause() instanceof SparkThrowable) {
        cause = cause.getCause();
      }
      return List.of(
          FAILS + (cause instanceof SparkThrowable known ? known.getErrorClass() : cause));
    } finally {
      plans.add(query.queryExecution().executedPlan().toString());
    }
  }

  private static String text(Row row) {
    return IntStream.range(0, row.length())
        .mapToObj(
            i ->
                row.get(i) instanceof byte[] bytes
                    ? HexFormat.of().formatHex(bytes)
                    : String.valueOf(row.get(i)))
        .collect(Collectors.joining("|"));
  }

  private static Map<String, String> settings(boolean ansi) {
    return Map.of(
        "spark.sql.ansi.enabled", String.valueOf(ansi),
        "spark.sql.adaptive.enabled", "false",
        "spark.sql.session.timeZone", "America/New_York",
        "spark.sql.shuffle.partitions", "1",
        // The rows that either reader prunes would hide errors from one side alone.
        "spark.sql.parquet.filterPushdown", "false",
        "spark.sql.parquet.columnarReaderBatchSize", "500");
  }

  @Test
  void randomQueriesGiveSparksBits() {
    long first = Long.getLong("pqstream.seed", 0);
    long tries = Long.getLong("pqstream.tries", 40);
    List<String> plans = new ArrayList<>();
    SoftAssertions softly = new SoftAssertions();
    for (long seed = first; seed < first + tries; seed++) {
      String sql = new RandomAggregates(seed).query();
      String name = "seed " + seed + ": " + sql;
      SharedSpark.withSettings(
          settings(seed % 3 == 0),
          () -> {
            List<String> expected = outcome("parquet", sql, new ArrayList<>());
            List<String> actual = outcome("pqstream", sql, plans);
            // Where several rows fail, each in its own way, which is met first is chance.
            if (!(fails(expected) && fails(actual))) {
              softly.assertThat(differences(actual, expected)).as(name).isEmpty();
            }
          });
    }
    softly.assertAll();
    assertThat(plans)
        .filteredOn(plan -> plan.contains("ScanAggregate"))
        .hasSizeGreaterThan((int) tries / 2);
    assertThat(plans).anyMatch(plan -> plan.contains("ScanFilter"));
  }

  private static boolean fails(List<String> outcome) {
    return outcome.size() == 1 && outcome.get(0).startsWith(FAILS);
  }

  private static List<String> differences(List<String> actual, List<String> expected) {
    return IntStream.range(0, Math.max(actual.size(), expected.size()))
        .mapToObj(
            i ->
                List.of(
                    i < actual.size() ? actual.get(i) : "none",
                    i < expected.size() ? expected.get(i) : "none"))
        .filter(pair -> !pair.get(0).equals(pair.get(1)))
        .limit(2)
        .map(pair -> pair.get(0) + " in place of " + pair.get(1))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select sum(wild_l) from edges",
        "select i, sum(wild_i + 1) from edges group by i",
        "select sum(j / i) from edges",
        "select b, sum(wild_w) from edges group by b",
        "select count(*) from edges where cast(word as int) > 0",
        "select j from edges where 1 / i > 0"
      })
  void failsAsSparkDoes(String sql) {
    List<String> plans = new ArrayList<>();
    SharedSpark.withSettings(
        settings(true),
        () ->
            assertThat(outcome("pqstream", sql, plans))
                .allMatch(line -> line.startsWith(FAILS))
                .isEqualTo(outcome("parquet", sql, new ArrayList<>())));
    assertThat(plans.get(0)).containsAnyOf("ScanAggregate", "ScanFilter");
  }

  @Test
  void aLimitStopsBeforeARowThatWouldFail() {
    List<String> plans = new ArrayList<>();
    SharedSpark.withSettings(
        settings(true),
        () -> {
          String sql = "select j from edges where part = 'first' and wild_i + 1 > j - j limit 3";
          assertThat(outcome("pqstream", sql, plans))
              .hasSize(3)
              .isEqualTo(outcome("parquet", sql, plans));
        });
    assertThat(plans.get(0)).contains("ScanFilter");
  }

  /** Spark computes a projection below a broadcast join only for the rows that match. */
  @ParameterizedTest
  @ValueSource(strings = {"cast(word as int)", "wild_w * wild_w", "year(day)"})
  void aProjectionUnderAJoinFailsOnlyWhereSparksDoes(String value) {
    List<String> plans = new ArrayList<>();
    SharedSpark.withSettings(
        settings(true),
        () -> {
          for (String keys : List.of("-999999999, -999999998", "-9, 9")) {
            String sql =
                "select /*+ broadcast(k) */ v, i from (select %s v, i from edges) join range(%s) k on i = id"
                    .formatted(value, keys);
            assertThat(outcome("pqstream", sql, plans))
                .isEqualTo(outcome("parquet", sql, new ArrayList<>()));
          }
        });
    assertThat(plans).allMatch(plan -> plan.contains("ScanFilter"));
  }

  @Test
  void groupsThatPassTheBudgetAreHandedOn(@TempDir Path folder) {
    String keys = folder.resolve("keys").toString();
    session()
        .range(0, 300_000, 1, 1)
        .selectExpr("string(id % 100000) name", "id")
        .write()
        .parquet(keys);
    SharedSpark.withSettings(
        Map.of("spark.sql.adaptive.enabled", "false"),
        () -> {
          List<Long> partials = new ArrayList<>();
          for (String budget : List.of("auto", "1m")) {
            Dataset<Row> sums =
                session()
                    .read()
                    .format("pqstream")
                    .option("memoryBudget", budget)
                    .load(keys)
                    .groupBy("name")
                    .sum("id");
            assertThat(sums.collectAsList())
                .hasSize(100_000)
                .allMatch(row -> row.getLong(1) == 3 * Long.parseLong(row.getString(0)) + 300_000);
            SparkPlan partial =
                sums.queryExecution()
                    .executedPlan()
                    .find(ScanAggregateExec.class::isInstance)
                    .get();
            partials.add(partial.metrics().apply("numOutputRows").value());
          }
          assertThat(partials).containsExactly(100_000L, 300_000L);
        });
  }
}
