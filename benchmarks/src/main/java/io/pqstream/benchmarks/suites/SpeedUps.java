package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;

import io.pqstream.benchmarks.harness.ResultTable;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;

/** Sums up a suite of many queries. */
final class SpeedUps {
  private SpeedUps() {}

  /** Takes each query's speed-up, and that below which one counts as slower. */
  static void publish(String name, Map<String, Double> speedUps, double floor) throws IOException {
    ResultTable table =
        new ResultTable(name, "speed-up over the " + speedUps.size() + " queries", "value");
    double logs = speedUps.values().stream().mapToDouble(Math::log).average().orElseThrow();
    table.add("geometric mean", ratio(Math.exp(logs)));
    table.add("lowest", text(Collections.min(speedUps.entrySet(), Map.Entry.comparingByValue())));
    table.add("highest", text(Collections.max(speedUps.entrySet(), Map.Entry.comparingByValue())));
    table.add(
        "queries under " + ratio(floor),
        String.valueOf(speedUps.values().stream().filter(each -> each < floor).count()));
    table.publish();
  }

  private static String text(Map.Entry<String, Double> query) {
    return ratio(query.getValue()) + ", " + query.getKey();
  }
}
