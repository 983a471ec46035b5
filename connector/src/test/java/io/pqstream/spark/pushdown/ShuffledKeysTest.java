package io.pqstream.spark.pushdown;

import static io.pqstream.testing.SharedSpark.session;
import static io.pqstream.testing.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Joins whose shuffles are filtered by the other side's keys, beside the same of Spark's reader.
 */
@Tag("everySpark")
class ShuffledKeysTest {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "spark.sql.files.openCostInBytes", "1k",
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.sql.shuffle.partitions", "1");
  private static final String FEW = "(select * from $orders where day < 3) o";
  private static String tables = "";

  @BeforeAll
  static void write(@TempDir Path folder) {
    tables = folder + "/";
    session()
        .range(0, 20_000, 1, 1)
        .selectExpr("nullif(id div 4 - 100, 7) k", "hash(id) amount", "id / 7 ratio")
        .write()
        .parquet(tables + "items");
    session()
        .range(0, 3000, 1, 1)
        .selectExpr("nullif(int(id * 2 - 200), 0) k", "int(id % 100) day")
        .write()
        .parquet(tables + "orders");
    for (String table : List.of("items", "orders")) {
      session().read().parquet(tables + table).createOrReplaceTempView("plain_" + table);
    }
  }

  /** Returns the plan that ran, once the answer is found to be Spark's. */
  private static String run(Route route, String sql) {
    for (String table : List.of("items", "orders")) {
      route.reader().load(tables + table).createOrReplaceTempView("ours_" + table);
    }
    StringBuilder plan = new StringBuilder();
    withSettings(
        SETTINGS,
        () -> {
          Dataset<Row> query = session().sql(sql.replace("$", "ours_"));
          assertThat(query.collectAsList())
              .as(sql)
              .containsExactlyInAnyOrderElementsOf(
                  session().sql(sql.replace("$", "plain_")).collectAsList());
          plan.append(query.queryExecution().executedPlan());
        });
    return plan.toString();
  }

  @ParameterizedTest
  @CsvSource({
    "$items i join FEW, true",
    "$items i right join FEW, true",
    "$items i semi join FEW, true",
    "FEW anti join $items i, true",
    "$items i left join FEW, false",
    "$items i anti join FEW, false",
    "$items i full join FEW, false",
    "$items i join $orders o, false",
    "$items i join (select * from $orders where day < 0) o, true",
    "'(select k, max(amount) from $items group by k) i join FEW', true",
    "(select max(k) k from $items group by amount % 50) i join FEW, false",
    "(select * from $items limit 900) i join FEW, false",
    "'(select k, sum(ratio) from $items group by k) i join FEW', false",
    "$items i join (select a.k from $orders a anti join FEW on a.k = o.k) o, false"
  })
  void filtersOnlyRowsThatCannotCount(String join, boolean isFiltered) {
    String sql = "select count(*), sum(hash(*)) from (select * from %s on i.k = o.k)";
    assertThat(run(Route.V2, sql.formatted(join.replace("FEW", FEW))).contains("might_contain"))
        .isEqualTo(isFiltered);
  }

  @Test
  void leavesAJoinWhoseOrderCounts() {
    String join = " from $items i join " + FEW + " on i.k = o.k";
    assertThat(run(Route.V2, "select sum(ratio)" + join)).doesNotContain("might_contain");
    assertThat(run(Route.V2, "select amount" + join)).doesNotContain("might_contain");
  }
}
