package io.pqstream.spark;

import static io.pqstream.spark.Queries.metric;
import static io.pqstream.spark.Queries.plan;
import static io.pqstream.testing.SharedSpark.session;
import static io.pqstream.testing.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.io.RemoteStore;
import io.pqstream.spark.sidecar.SidecarJob;
import io.pqstream.spark.task.ScanMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the optimizer gets from a scan: pruning, sizes and equality. */
@Tag("everySpark")
class PlanningTest {
  private static String events = "";

  @BeforeAll
  static void write(@TempDir Path folder) {
    events = Queries.writeEvents(folder);
  }

  private static Dataset<Row> events() {
    return Route.V2.reader().load(events);
  }

  @Test
  void prunesPartitionsByAnyExpression() {
    Dataset<Row> january = events().where("month(day) = 1 and region is null");
    assertThat(january.collectAsList()).hasSize(100);
    assertThat(plan(january)).contains("Files: 1 of 6");

    Dataset<Row> implied = events().where("month(day) = 1 and id < 5 or day > '2030' and id = 1");
    assertThat(implied.collectAsList()).hasSize(5);
    assertThat(plan(implied)).contains("Files: 2 of 6");

    assertThat(events().where("day > '2030'").count()).isZero();
  }

  @Test
  void prunesFilesByTheirMetadata() {
    Dataset<Row> all = events();
    String first = all.select("_metadata.file_path").first().getString(0);
    Dataset<Row> one = all.where(all.col("_metadata.file_path").equalTo(first));
    assertThat(one.collectAsList()).hasSize(100);
    assertThat(Queries.scanMetric(one, "numFiles")).isOne();
  }

  @Test
  void aSubqueryMayReadTheTableThatItPrunes() {
    events().createOrReplaceTempView("planned");
    String lastDay = "select id from planned where day = (select max(day) from planned)";
    assertThat(session().sql(lastDay).count()).isEqualTo(200);
    session().catalog().dropTempView("planned");
  }

  @Test
  void prunesPartitionsByTheOtherSideOfAJoin(@TempDir Path folder) {
    String path = folder.resolve("days").toString();
    session()
        .sql("select * from values (date'2026-02-01', 'x'), (date'2026-02-02', 'y') t(day, tag)")
        .write()
        .parquet(path);
    Dataset<Row> days = Route.V2.reader().load(path).where("tag = 'x'");
    Dataset<Row> joined = events().join(days, "day");
    assertThat(joined.collectAsList()).hasSize(200);
    assertThat(plan(joined)).contains("BroadcastHashJoin", "dynamicpruning");
    assertThat(Queries.scanMetric(joined, "numOutputRows")).isEqualTo(200);
  }

  @Test
  void estimatesSizeFromTheFilesAndColumnsRead() {
    long all = size(events());
    assertThat(all).isEqualTo(size(session().read().parquet(events)));
    assertThat(size(events().where("month(day) = 1"))).isBetween(all / 4, all / 2);
    assertThat(size(events().select("id"))).isLessThan(all / 4);
  }

  private static long size(Dataset<Row> frame) {
    return frame.queryExecution().optimizedPlan().stats().sizeInBytes().longValue();
  }

  @Test
  void reusesAnExchangeOnlyForTheSameRows() {
    withSettings(
        Map.of("spark.sql.adaptive.enabled", "false"),
        () -> {
          Dataset<Row> twice = shuffled("month(day) = 1").union(shuffled("month(day) = 1"));
          assertThat(Queries.nodes(twice)).anyMatch(ReusedExchangeExec.class::isInstance);
          assertThat(twice.collectAsList()).hasSize(400);

          Dataset<Row> both = shuffled("month(day) = 1").union(shuffled("month(day) = 2"));
          assertThat(Queries.nodes(both)).noneMatch(ReusedExchangeExec.class::isInstance);
          assertThat(both.collectAsList()).hasSize(600);
        });
  }

  @Test
  void aSecondLoadSharesTheCacheWhileTheFilesAreTheSame(@TempDir Path folder) throws IOException {
    Queries.writeIds(folder.resolve("a.parquet"), 0, 3);
    Dataset<Row> cached = Route.V2.reader().load(folder.toString()).cache();
    try {
      assertThat(plan(Route.V2.reader().load(folder.toString()))).contains("InMemoryTableScan");
      Queries.writeIds(folder.resolve("b.parquet"), 3, 5);
      assertThat(Route.V2.reader().load(folder.toString()).count()).isEqualTo(5);
    } finally {
      cached.unpersist();
    }
  }

  private static Dataset<Row> shuffled(String condition) {
    return events().where(condition).select("id").repartition(2);
  }

  /**
   * The files that the sidecar rules out are blanked, on a store that cannot tell, so opening one
   * fails the query.
   */
  @ParameterizedTest
  @EnumSource
  void opensOnlyTheFilesThatTheSidecarLeaves(Route route, @TempDir Path folder) throws IOException {
    for (int i = 0; i < 3; i++) {
      Queries.writeIds(folder.resolve(i + ".parquet"), i * 10, i * 10 + 10);
    }
    RemoteStore.start();
    SparkSession spark = session().newSession();
    RemoteStore.SETTINGS.forEach(spark.conf()::set);
    String uri = RemoteStore.uri(folder);
    SidecarJob.write(spark, uri);
    for (int i = 0; i < 2; i++) {
      Path file = folder.resolve(i + ".parquet");
      FileTime modified = Files.getLastModifiedTime(file);
      Files.write(file, new byte[(int) Files.size(file)]);
      Files.setLastModifiedTime(file, modified);
    }
    Queries.writeIds(folder.resolve("added.parquet"), 25, 27);

    Dataset<Row> late = route.reader().options(RemoteStore.SETTINGS).load(uri).where("id >= 25");
    assertThat(late.collectAsList()).hasSize(5 + 2);
    if (route == Route.V2) {
      assertThat(metric(late, ScanMetric.FILES_PRUNED)).isEqualTo(2);
      assertThat(
              route
                  .reader()
                  .options(RemoteStore.SETTINGS)
                  .load(uri + "/*.parquet")
                  .where("id >= 25")
                  .count())
          .isEqualTo(7);
    }
  }
}
