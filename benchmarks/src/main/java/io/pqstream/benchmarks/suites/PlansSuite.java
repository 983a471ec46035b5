package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.spark.PqStreamExtensions;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** Plans the 22 TPC-H queries with and without the switch, and fails if a plan differs. */
public final class PlansSuite {
  private static final double SCALE = 0.01;

  private PlansSuite() {}

  public static void main(String[] arguments) throws Exception {
    try (SparkSession plain =
        LocalSpark.start(1, Map.of("spark.sql.maxMetadataStringLength", "100000"))) {
      SparkSession.clearActiveSession();
      SparkSession.clearDefaultSession();
      SparkSession switched =
          SparkSession.builder().withExtensions(new PqStreamExtensions()).getOrCreate();
      List<Double> times =
          List.copyOf(
              new Race("plans")
                  .add("parquet", planner(plain, "FileScan parquet"))
                  .add("pqstream", planner(switched, "FileScan pqstream"))
                  .run(8, 11)
                  .values());
      ResultTable table = new ResultTable("plans", "work", "Spark", "with the switch", "speed-up");
      table.add(
          "planning TPC-H",
          seconds(times.get(0)),
          seconds(times.get(1)),
          ratio(times.get(0) / times.get(1)));
      table.publish();
    }
  }

  private static Callable<List<String>> planner(SparkSession spark, String scan)
      throws IOException {
    for (TpchTable<?> table : TpchTable.getTables()) {
      spark
          .read()
          .parquet(folder(spark, table).toString())
          .createOrReplaceTempView(table.getTableName());
    }
    List<String> queries = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      List<String> statements = statements(number);
      statements.subList(0, statements.size() - 1).forEach(spark::sql);
      queries.add(statements.get(statements.size() - 1));
    }
    return () ->
        queries.stream()
            .map(query -> spark.sql(query).queryExecution().executedPlan().toString())
            .map(plan -> plan.replace(scan, "FileScan"))
            .map(plan -> plan.replaceAll("#\\d+|plan_id=\\d+|Format: \\w+", ""))
            .toList();
  }

  /** Returns a query, after the views that it needs, in Spark's dialect. */
  private static List<String> statements(int number) throws IOException {
    try (InputStream query = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return List.of(
          new String(Objects.requireNonNull(query).readAllBytes(), StandardCharsets.UTF_8)
              .replaceAll("--.*", "")
              .replaceAll("(?i)decimal '([\\d.]+)'", "$1")
              .replace("REPLACE VIEW", "REPLACE TEMPORARY VIEW")
              .strip()
              .split(";"));
    }
  }

  private static <E extends TpchEntity> Path folder(SparkSession spark, TpchTable<E> table)
      throws IOException {
    return Generated.once(
        "tpch-" + table.getTableName(),
        path -> {
          List<String> lines = new ArrayList<>();
          table.createGenerator(SCALE, 1, 1).forEach(row -> lines.add(row.toLine()));
          spark
              .read()
              .schema(
                  table.getColumns().stream()
                      .map(PlansSuite::declaration)
                      .collect(Collectors.joining(",")))
              .option("sep", "|")
              .csv(spark.createDataset(lines, Encoders.STRING()))
              .write()
              .parquet(path.toString());
        });
  }

  private static String declaration(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case INTEGER, IDENTIFIER -> " bigint";
          case DATE -> " date";
          case DOUBLE -> " decimal(12,2)";
          case VARCHAR -> " string";
        };
  }
}
