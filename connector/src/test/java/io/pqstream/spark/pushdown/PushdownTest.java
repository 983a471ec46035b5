package io.pqstream.spark.pushdown;

import static io.pqstream.spark.task.ScanMetric.ROW_GROUPS_SUMMARIZED;
import static io.pqstream.testing.SharedSpark.session;
import static io.pqstream.testing.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.io.RemoteStore;
import io.pqstream.spark.Queries;
import io.pqstream.spark.Route;
import io.pqstream.spark.v1.PqStreamFileFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How many rows a scan gives a query, whose result is compared with that of Spark's own reader. */
class PushdownTest {
  private static final int ROWS = 8000;
  private static final int GROUP_ROWS = 500;
  private static String events = "";

  /**
   * Four files of four row groups. Only pqstream's writer says that a string's bounds are exact.
   */
  @BeforeAll
  static void write(@TempDir Path folder) {
    events = folder.resolve("events").toString();
    session()
        .range(0, ROWS, 1, 4)
        .selectExpr(
            "id",
            "int(id div 4000) part",
            "id div 7 ties",
            "if(id % 13 = 0, null, id * 37 % 1000) price",
            "lpad(id, 5, '0') name",
            "repeat(lpad(id, 5, '0'), 30) text",
            "if(id = 7001, double('NaN'), id + 1) ratio",
            "-0.0d * id zero",
            "cast(id / 4 as decimal(25, 2)) amount",
            "timestamp_millis(id * 1001) moment",
            "named_struct('key', id * 2) nested",
            "cast(null as int) nothing")
        .write()
        .format("pqstream")
        .option("parquet.block.row.count.limit", GROUP_ROWS)
        .option("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS")
        .partitionBy("part")
        .save(events);
    session().read().parquet(events).createOrReplaceTempView("plain");
    String keys = folder.resolve("keys").toString();
    session()
        .sql(
            "select * from values (10, '00010', 'a'), (12, '00012', 'a'), (7000, '07000', 'a'), (null, null, 'a'), (4000, '04000', 'b') t(k, s, kind)")
        .coalesce(1)
        .write()
        .parquet(keys);
    session().read().parquet(keys).createOrReplaceTempView("keys");
  }

  /** Returns the rows that the scans of the table gave. */
  private static long scanned(Route route, String sql) {
    Dataset<Row> query = run(route, sql);
    return Queries.nodes(query).stream()
        .filter(
            node ->
                node instanceof BatchScanExec
                    || (node instanceof FileSourceScanExec scan
                        && scan.relation().fileFormat() instanceof PqStreamFileFormat))
        .mapToLong(scan -> scan.metrics().apply("numOutputRows").value())
        .sum();
  }

  private static Dataset<Row> run(Route route, String sql) {
    route.reader().load(events).createOrReplaceTempView("streamed");
    Dataset<Row> query = session().sql(sql.replace("$", "streamed"));
    Dataset<Row> expected = session().sql(sql.replace("$", "plain"));
    assertThat(query.schema()).isEqualTo(expected.schema());
    assertThat(query.collectAsList().stream().map(Row::toString).sorted())
        .containsExactlyElementsOf(
            expected.collectAsList().stream().map(Row::toString).sorted().toList());
    return query;
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void answersCountsAndExtremesFromFooters(Route route) {
    assertThat(
            scanned(
                route,
                "select part + 1, count(*), count(price), count(nothing), min(price), max(price), min(name), max(amount), min(ratio), max(nothing), max(part) from $ where id < 7000 group by part + 1"))
        .isEqualTo(14 * 3);
    assertThat(scanned(route, "select count(*), min(id) from $ where id > 8000")).isZero();
    assertThat(scanned(route, "select distinct part from $")).isEqualTo(16 * 2);
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void readsOnlyTheRowGroupsAtTheEdgesOfAFilter(Route route) {
    assertThat(
            scanned(
                route,
                "select count(*), max(price) from $ where id between 400 and 7099 and part < 5"))
        .isEqualTo(13 * 2 + 200);
  }

  @Test
  void readsWhereAStatisticIsNoAnswer() {
    for (String call :
        List.of(
            "max(text)",
            "min(zero)",
            "sum(id)",
            "count(distinct ties)",
            "count(*) filter (where id > 5)",
            "max(id + 1)",
            "max(nested.key)")) {
      assertThat(scanned(Route.V2, "select " + call + " from $")).as(call).isEqualTo(ROWS);
    }
    for (String rest :
        List.of(
            "where id % 2 = 0",
            "where price >= 0", "where id not in (-1, null)", "group by ties")) {
      assertThat(
              Queries.metric(
                  run(Route.V2, "select count(*) from $ " + rest), ROW_GROUPS_SUMMARIZED))
          .as(rest)
          .isZero();
    }
    assertThat(Queries.metric(run(Route.V2, "select max(ratio) from $"), ROW_GROUPS_SUMMARIZED))
        .isEqualTo(15);
  }

  @Test
  void isOffWhereAskedAndWhereDamageIsSkipped() {
    for (Map<String, String> off :
        List.of(
            Map.of("spark.pqstream.pushdown", "false"),
            Map.of("spark.sql.files.ignoreCorruptFiles", "true"))) {
      withSettings(
          off, () -> assertThat(scanned(Route.V2, "select max(id) from $")).isEqualTo(ROWS));
    }
  }

  @Test
  void splitsThatShareARowGroupCountItOnce() {
    withSettings(
        Map.of("spark.sql.files.maxPartitionBytes", "9k"),
        () ->
            assertThat(
                    Queries.metric(
                        run(Route.V2, "select count(price) from $"), ROW_GROUPS_SUMMARIZED))
                .isEqualTo(16));
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void stopsAtALimit(Route route) {
    assertThat(scanned(route, "select count(*), min(length(text)) from (select * from $ limit 5)"))
        .isBetween(5L, 4 * 5L);
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void aTaskReadsItsMostPromisingRowGroupFirst(Route route) {
    assertThat(
            scanned(
                route,
                "select id, text from $ where name like '%3' order by ties desc, id limit 10"))
        .isBetween(10L, 4 * GROUP_ROWS / 10L);
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void theFootersBoundEveryTaskOfATopN(Route route) {
    withSettings(
        Map.of("spark.sql.files.openCostInBytes", "1k"),
        () -> {
          // Four rows of the row group before tie with the least of the last.
          assertThat(scanned(route, "select id, text from $ order by ties desc, id limit 10"))
              .isBetween(10L, GROUP_ROWS + 4L);
          assertThat(scanned(route, "select id from $ order by name limit 3 offset 20"))
              .isEqualTo(GROUP_ROWS);
          run(route, "select id from $ order by price, id limit 700");
          run(route, "select id from $ order by ratio desc limit 2");
        });
  }

  @ParameterizedTest
  @CsvSource({"V1, true", "V1, false", "V2, true", "V2, false"})
  void aJoinReadsOnlyTheRowsOfItsKeys(Route route, String adaptive) {
    withSettings(
        Map.of("spark.sql.adaptive.enabled", adaptive, "spark.sql.files.openCostInBytes", "1k"),
        () -> {
          assertThat(scanned(route, "select text from $ join keys on id = k where kind = 'a'"))
              .isEqualTo(3);
          assertThat(scanned(route, "select text from $ where name in (select s from keys)"))
              .isEqualTo(4);
          assertThat(
                  scanned(
                      route,
                      "select text from $ join keys a on nested.key = a.k join keys b on id = b.k / 2"))
              .isEqualTo(4);
          assertThat(scanned(route, "select count(k) from $ left join keys on id = k"))
              .isEqualTo(ROWS);
        });
  }

  @ParameterizedTest
  @EnumSource
  void eachOfTwoJoinsOfOneFrameHasItsOwnKeys(Route route) {
    String join = "select text from $ join keys on id = k where kind = ";
    withSettings(
        Map.of("spark.sql.files.openCostInBytes", "1k"),
        () -> assertThat(scanned(route, join + "'a' union all " + join + "'b'")).isEqualTo(4));
  }

  @Test
  void aTableThatCostsLessThanOpeningAFileDoesNotWaitForKeys() {
    assertThat(scanned(Route.V2, "select text from $ join keys on id = k")).isEqualTo(ROWS);
  }

  @Test
  void manyKeysAreCollectedOnlyForAFarLargerScan(@TempDir Path folder) {
    String facts = folder.resolve("facts").toString();
    session()
        .range(0, 1_200_000, 1, 1)
        .selectExpr("xxhash64(id) id")
        .write()
        .format("pqstream")
        .save(facts);
    Dataset<Row> table = session().read().format("pqstream").load(facts);
    assertThat(Queries.plan(table.join(session().range(1000), "id"))).contains("RuntimeBounds");
    assertThat(Queries.plan(table.join(session().range(200_000), "id")))
        .contains("BroadcastHashJoin")
        .doesNotContain("RuntimeBounds");
  }

  @Test
  void aJoinThatIsNotBroadcastRunsItsOtherSideOnce() {
    Dataset<Row> merged =
        run(Route.V2, "select /*+ merge(keys) */ text from $ join keys on id = k");
    assertThat(Queries.plan(merged)).contains("SortMergeJoin").doesNotContain("SubqueryBroadcast");
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void aSidecarAnswersForTheFilesThatItStillDescribes(Route route, @TempDir Path folder) {
    RemoteStore store = RemoteStore.start();
    String path = RemoteStore.uri(folder.resolve("ids"));
    withSettings(
        RemoteStore.SETTINGS,
        () -> {
          session()
              .range(0, 900, 1, 3)
              .write()
              .format("pqstream")
              .option("writeSidecar", true)
              .save(path);
          session().range(5000, 5001, 1, 1).write().mode("append").parquet(path);
          Dataset<Row> ids = route.reader().load(path);
          store.takeDataFiles();
          Row answer = ids.where("id <> 400").selectExpr("count(*)", "min(id)", "max(id)").first();
          assertThat(answer).isEqualTo(RowFactory.create(900L, 0L, 5000L));
          assertThat(store.takeDataFiles()).as("the edge and the new file").hasSize(2);
        });
  }
}
