package io.pqstream.benchmarks.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Times several ways to get one result. They take turns, in an order that reverses each round, so
 * that a machine's drift falls on all alike. Every run must return what the first one did.
 */
public final class Race {
  private final String name;
  private final Map<String, Callable<?>> contenders = new LinkedHashMap<>();

  public Race(String name) {
    this.name = name;
  }

  public Race add(String contender, Callable<?> work) {
    contenders.put(contender, work);
    return this;
  }

  /** Returns each contender's median seconds. The settings may change the number of rounds. */
  public Map<String, Double> run(int warmUps, int runs) throws Exception {
    Map<String, List<Double>> seconds = new LinkedHashMap<>();
    contenders.keySet().forEach(contender -> seconds.put(contender, new ArrayList<>()));
    List<Map.Entry<String, Callable<?>>> order = new ArrayList<>(contenders.entrySet());
    Object expected = null;
    try (Profile profile = new Profile(name)) {
      for (int round = -Settings.scale(warmUps, 0); round < Settings.runs(runs); round++) {
        if (round == 0) {
          profile.start();
        }
        for (Map.Entry<String, Callable<?>> turn : order) {
          String contender = turn.getKey();
          // Nobody pays for the garbage of the one before.
          System.gc();
          long start = System.nanoTime();
          Object result = turn.getValue().call();
          double elapsed = (System.nanoTime() - start) / 1e9;
          if (expected != null && !expected.equals(result)) {
            throw new IllegalStateException(
                name + ": " + contender + " returned " + result + " instead of " + expected);
          }
          expected = result;
          if (round >= 0) {
            seconds.computeIfAbsent(contender, unused -> new ArrayList<>()).add(elapsed);
          }
        }
        Collections.reverse(order);
      }
    }
    Map<String, Double> medians = new LinkedHashMap<>();
    seconds.forEach((contender, times) -> medians.put(contender, report(contender, times)));
    return medians;
  }

  /** Prints the times in the order taken, where a want of warm-up shows, and returns the median. */
  private double report(String contender, List<Double> times) {
    List<String> texts = times.stream().map(t -> String.format(Locale.ROOT, "%.3f", t)).toList();
    System.out.println(name + ", " + contender + ": " + String.join(" ", texts) + " s");
    return median(times);
  }

  public static double median(List<Double> times) {
    List<Double> sorted = times.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
