package io.pqstream.benchmarks.suites;

import io.pqstream.benchmarks.data.Tpcds;
import io.pqstream.benchmarks.data.Tpch;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Races the TPC-DS queries with and without the switch, and fails if a schema, a row or their order
 * differs.
 */
public final class TpcdsSuite {
  private TpcdsSuite() {}

  public static void main(String[] arguments) throws Exception {
    // At this scale query 90 divides by zero, which ANSI mode refuses.
    try (SparkSession plain =
        LocalSpark.start(
            2, Map.of("spark.sql.shuffle.partitions", "4", "spark.sql.ansi.enabled", "false"))) {
      double scale = Settings.smoke() ? 0.01 : 0.1;
      SparkSession switched = Tpch.switched();
      Tpcds.register(plain, scale);
      Tpcds.register(switched, scale);
      if (Settings.prepareOnly()) {
        return;
      }
      Map<String, String> queries = Tpcds.queries();
      List<String> chosen = Settings.cases(arguments, List.copyOf(queries.keySet()));
      Map<String, Double> speedUps = new LinkedHashMap<>();
      for (String name : chosen) {
        String query = Objects.requireNonNull(queries.get(name));
        List<Double> times =
            List.copyOf(
                new Race(name)
                    .add("parquet", () -> answer(plain, query))
                    .add("pqstream", () -> answer(switched, query))
                    .run(1, 2)
                    .values());
        speedUps.put(name, times.get(0) / times.get(1));
      }
      if (chosen.size() == queries.size()) {
        SpeedUps.publish("tpcds", speedUps, 0.9);
      }
    }
  }

  private static List<Object> answer(SparkSession spark, String query) {
    Dataset<Row> result = spark.sql(query);
    return List.of(result.schema(), result.collectAsList());
  }
}
