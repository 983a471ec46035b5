package io.pqstream.it.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.pqstream.it.harness.SparkJvm;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * Tests of generated jobs. The property {@code pqstream.seed} gives the first seed, and {@code
 * pqstream.jobs} their number.
 */
public final class GeneratedJobs {
  private GeneratedJobs() {}

  /** Returns a test for each seed and, unless they are too few, one that every rule has fired. */
  public static Stream<DynamicTest> over(
      Function<List<String>, SparkJvm> start, int usualJobs, Source... kinds) {
    // Plain Spark runs there too, and its show() of large values takes over 300 MB.
    SparkJvm jvm = start.apply(List.of("-Xmx1g"));
    long first = Long.getLong("pqstream.seed", 0);
    int count = Integer.getInteger("pqstream.jobs", usualJobs);
    List<Source> sources = List.of(kinds);
    Map<Rule, Integer> fired = new EnumMap<>(Rule.class);
    Stream<DynamicTest> jobs =
        LongStream.range(first, first + count)
            .mapToObj(
                seed -> dynamicTest("seed " + seed, () -> compare(jvm, seed, sources, fired)));
    DynamicTest coverage =
        dynamicTest(
            "every rule fired",
            () -> {
              System.out.printf("In %d jobs over %s, rules fired: %s%n", count, sources, fired);
              Set<Rule> expected = EnumSet.allOf(Rule.class);
              if (!sources.contains(Source.PARQUET)) {
                // A table's scan is not yet pqstream's when that rule runs.
                expected.removeAll(Set.of(Rule.SCAN_TO_WRITER, Rule.FILE_ORDER));
              }
              assertThat(fired.keySet()).containsAll(expected);
            });
    return (count < usualJobs ? jobs : Stream.concat(jobs, Stream.of(coverage)))
        .onClose(jvm::close);
  }

  private static void compare(
      SparkJvm jvm, long seed, List<Source> sources, Map<Rule, Integer> fired) {
    Comparison.Verdict verdict = jvm.call(spark -> Comparison.of(spark, Jobs.draw(seed, sources)));
    verdict.fired().forEach(rule -> fired.merge(rule, 1, Integer::sum));
    if (!verdict.difference().isEmpty()) {
      fail("Seed " + seed + ": " + verdict.difference());
    }
  }
}
