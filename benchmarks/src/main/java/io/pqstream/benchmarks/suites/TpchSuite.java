package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.data.Tpch;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/**
 * Runs the 22 TPC-H queries at scale 1 with and without the switch, and fails if an answer differs.
 */
public final class TpchSuite {
  private static final int CORES = 2;

  private TpchSuite() {}

  public static void main(String[] arguments) throws Exception {
    try (SparkSession plain =
        LocalSpark.start(
            CORES, Map.of("spark.sql.shuffle.partitions", String.valueOf(2 * CORES)))) {
      double scale = Settings.smoke() ? 0.01 : 1;
      SparkSession switched = Tpch.switched();
      List<String> queries = Tpch.queries(plain, scale);
      Tpch.queries(switched, scale);
      if (Settings.prepareOnly()) {
        return;
      }
      List<String> all =
          IntStream.rangeClosed(1, queries.size()).mapToObj(number -> "q" + number).toList();
      List<String> chosen = Settings.cases(arguments, all);
      ResultTable table = new ResultTable("tpch", "query", "Spark", "with the switch", "speed-up");

      for (String name : chosen) {
        String query = queries.get(all.indexOf(name));
        List<Double> times =
            List.copyOf(
                new Race(name)
                    .add("parquet", () -> plain.sql(query).collectAsList())
                    .add("pqstream", () -> switched.sql(query).collectAsList())
                    .run(1, 3)
                    .values());
        table.add(
            name, seconds(times.get(0)), seconds(times.get(1)), ratio(times.get(0) / times.get(1)));
      }
      List<List<String>> rows = table.publish();
      if (rows.size() == all.size()) {
        SpeedUps.publish(
            "tpch-summary",
            rows.stream()
                .collect(
                    Collectors.toMap(
                        row -> row.get(0), row -> Double.valueOf(row.get(3).replace("x", "")))),
            0.95);
      }
    }
  }
}
