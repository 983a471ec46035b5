package io.pqstream.benchmarks.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;

/** The times of the current jar beside another's. It is printed, and never goes into the docs. */
public final class JarComparison {
  private final ResultTable table =
      new ResultTable("against", "work", "other jar", "this jar", "speed-up");
  private final List<Double> speedUps = new ArrayList<>();
  private final DoubleFunction<String> time;

  /** Takes how to show a time. */
  public JarComparison(DoubleFunction<String> time) {
    this.time = time;
  }

  public void add(String work, double other, double current) {
    speedUps.add(other / current);
    addRow(work, other, current);
  }

  /** Adds the times of two copies of the other jar, whose ratio would be 1 but for noise. */
  public void addNoise(String work, double first, double second) {
    addRow("noise: " + work + ", the other jar twice", first, second);
  }

  public void print() {
    if (!speedUps.isEmpty()) {
      double meanLog = speedUps.stream().mapToDouble(Math::log).average().orElseThrow();
      table.add("geometric mean", "", "", ResultTable.ratio(Math.exp(meanLog)));
    }
    table.print();
  }

  private void addRow(String work, double first, double second) {
    String[] row = {work, time.apply(first), time.apply(second), ResultTable.ratio(first / second)};
    System.out.println(String.join("  ", row));
    table.add(row);
  }
}
