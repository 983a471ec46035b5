package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.data.Tpch;
import io.pqstream.benchmarks.harness.DuckDb;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Races queries of one table under the switch against plain Spark, Apache DataFusion Comet and
 * DuckDB. Comet is in the same Spark, and is switched on for its own runs.
 */
public final class QueriesSuite {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "spark.plugins", "org.apache.spark.CometPlugin",
          "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
          "spark.memory.offHeap.enabled", "true",
          "spark.memory.offHeap.size", "2g");

  /** The engines give averages with different digits. */
  private static final MathContext SHARED_DIGITS = new MathContext(4);

  private static final int WARMING_ROUNDS = 40;

  private QueriesSuite() {}

  public static void main(String[] arguments) throws Exception {
    List<String> cases =
        Settings.cases(arguments, TableQuery.ALL.stream().map(TableQuery::name).toList());
    try (SparkSession plain = LocalSpark.start(1, SETTINGS);
        DuckDb duckDb = new DuckDb()) {
      SparkSession comet = plain.newSession();
      SparkSession switched = Tpch.switched();
      plain.conf().set("spark.comet.enabled", false);
      switched.conf().set("spark.comet.enabled", false);
      duckDb.execute(TableQuery.DUCKDB_MACROS);
      // Its cache would keep the file's bytes from one run to the next.
      duckDb.execute("set enable_external_file_cache = false");
      warmPlanners(plain, switched, comet);
      for (TableQuery query :
          TableQuery.ALL.stream().filter(each -> cases.contains(each.name())).toList()) {
        Path folder = query.table().folder(plain);
        if (Settings.prepareOnly()) {
          continue;
        }
        duckDb.execute(
            "create or replace view t as from read_parquet(%s)"
                .formatted(DuckDb.literal(folder.resolve("*.parquet"))));
        checked(comet, query, folder, "Comet");
        if (!checked(plain, query, folder, "FileScan parquet")
            .equals(checked(switched, query, folder, "FileScan pqstream"))) {
          throw new IllegalStateException("The switch has changed the answer of " + query.name());
        }
        Race race =
            new Race("queries " + query.name())
                .add("Spark", () -> rounded(rows(plan(plain, query, folder))))
                .add("pqstream", () -> rounded(rows(plan(switched, query, folder))))
                .add("Comet", () -> rounded(rows(plan(comet, query, folder))))
                .add(
                    "DuckDB", () -> rounded(duckDb.rows(query.sql().replace("bigint(", "whole("))));
        publish(query, List.copyOf(race.run(1, 3).values()));
      }
    }
  }

  /** Without this, the first queries would mostly time the JIT's work on Spark's planner. */
  private static void warmPlanners(SparkSession... sessions) throws IOException {
    TableQuery small =
        TableQuery.ALL.stream()
            .filter(query -> query.name().equals("few"))
            .findFirst()
            .orElseThrow();
    for (int round = 0;
        round < Settings.scale(WARMING_ROUNDS, 1) && !Settings.prepareOnly();
        round++) {
      for (SparkSession spark : sessions) {
        rows(plan(spark, small, small.table().folder(sessions[0])));
      }
    }
  }

  /** Lists the files and infers the schema. */
  private static Dataset<Row> plan(SparkSession spark, TableQuery query, Path folder) {
    spark.read().parquet(folder.toString()).createOrReplaceTempView("t");
    return spark.sql(query.sql());
  }

  /** Runs a query and looks at its plan. Comet, for one, quietly leaves what it cannot do. */
  private static Set<List<String>> checked(
      SparkSession spark, TableQuery query, Path folder, String inPlan) {
    Dataset<Row> result = plan(spark, query, folder);
    Set<List<String>> rows = rows(result);
    if (!result.queryExecution().executedPlan().toString().contains(inPlan)) {
      throw new IllegalStateException(
          "The plan lacks " + inPlan + ":\n" + result.queryExecution().executedPlan());
    }
    return rows;
  }

  private static Set<List<String>> rows(Dataset<Row> result) {
    return result.collectAsList().stream()
        .map(
            row ->
                IntStream.range(0, row.length()).mapToObj(i -> String.valueOf(row.get(i))).toList())
        .collect(Collectors.toSet());
  }

  private static Set<List<String>> rounded(Collection<List<String>> rows) {
    return rows.stream()
        .map(
            row ->
                row.stream()
                    .map(
                        value ->
                            value.matches("-?[\\d.]+(E-?\\d+)?")
                                ? new BigDecimal(value)
                                    .round(SHARED_DIGITS)
                                    .stripTrailingZeros()
                                    .toPlainString()
                                : value)
                    .toList())
        .collect(Collectors.toSet());
  }

  private static void publish(TableQuery query, List<Double> times) throws IOException {
    double ours = times.get(1);
    ResultTable table =
        new ResultTable(
            "queries",
            "query",
            "with the switch",
            "against Spark",
            "against Comet",
            "against DuckDB");
    table.add(
        query.title(),
        seconds(ours),
        ratio(times.get(0) / ours),
        ratio(times.get(2) / ours),
        ratio(times.get(3) / ours));
    table.publish();
  }
}
