package io.pqstream.benchmarks.jmh;

import io.pqstream.benchmarks.harness.JarComparison;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import io.pqstream.benchmarks.jmh.ScanBenchmark.Readers;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link ScanBenchmark} on the chosen columns, and publishes the ratios and their mean. */
public final class JmhSuite {
  private static final int RATIO_CELL = 3;

  private JmhSuite() {}

  /** Takes regular expressions, and runs the cases whose name has a match, or all if given none. */
  public static void main(String[] arguments) throws IOException, RunnerException {
    List<ColumnCase> cases = select(arguments);
    for (ColumnCase column : cases) {
      column.file();
    }
    LocalSpark.stop();
    if (Settings.prepareOnly()) {
      return;
    }
    if (Settings.otherJar().isPresent()) {
      compareJars(cases);
    } else {
      compareWithSpark(cases);
    }
  }

  private static void compareJars(List<ColumnCase> cases) throws RunnerException {
    JarComparison comparison = new JarComparison(time -> nanos(time) + " ns a row");
    for (ColumnCase column : cases) {
      double[] times = nanosPerRow(column, Readers.OTHER_AND_CURRENT_JAR);
      comparison.add(column.label(), times[0], times[1]);
    }
    double[] times = nanosPerRow(cases.get(0), Readers.OTHER_JAR_TWICE);
    comparison.addNoise(cases.get(0).label(), times[0], times[1]);
    comparison.print();
  }

  private static void compareWithSpark(List<ColumnCase> cases) throws IOException, RunnerException {
    ResultTable table =
        new ResultTable("jmh", "column", "Spark, ns a row", "pqstream, ns a row", "ratio");
    for (ColumnCase column : cases) {
      double[] times = nanosPerRow(column, Readers.SPARK_AND_PQSTREAM);
      double spark = times[0];
      double ours = times[1];
      String[] row = {column.label(), nanos(spark), nanos(ours), ResultTable.ratio(spark / ours)};
      System.out.println(String.join("  ", row));
      table.add(row);
    }
    summarize(table.publish());
  }

  private static List<ColumnCase> select(String[] patterns) {
    Pattern any = Pattern.compile(String.join("|", patterns));
    List<ColumnCase> all = List.of(ColumnCase.values());
    List<ColumnCase> chosen =
        all.stream().filter(each -> any.matcher(each.label()).find()).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException(
          "No case matches "
              + any
              + ". There are: "
              + all.stream().map(ColumnCase::label).toList());
    }
    return chosen;
  }

  /** Returns the median time of each of the two readers. */
  private static double[] nanosPerRow(ColumnCase column, Readers readers) throws RunnerException {
    // Two jars must each start a Spark first, and shorter turns make up for that.
    int milliseconds = readers == Readers.SPARK_AND_PQSTREAM ? 200 : 100;
    TimeValue iteration = TimeValue.milliseconds(Settings.scale(milliseconds, 10));
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(ScanBenchmark.class.getName())
            .param("column", column.name())
            .param("readers", readers.name())
            .forks(1)
            // A heap that is touched for the first time would slow the reader that allocates more.
            .jvmArgsAppend("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
            // The first two of these go on loading classes.
            .warmupIterations(2 * Settings.scale(15, 0))
            .warmupTime(iteration)
            .measurementIterations(2 * Settings.runs(21))
            .measurementTime(iteration)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    if (Settings.profiling()) {
      options.addProfiler("jfr", "dir=" + Settings.profiles());
    }
    RunResult result = new Runner(options.build()).runSingle();
    List<Double> times =
        result.getBenchmarkResults().stream()
            .flatMap(fork -> fork.getIterationResults().stream())
            .map(timed -> timed.getPrimaryResult().getScore() / column.rows())
            .toList();
    return new double[] {medianOfEveryOther(times, 0), medianOfEveryOther(times, 1)};
  }

  private static double medianOfEveryOther(List<Double> times, int first) {
    return Race.median(
        IntStream.range(0, times.size() / 2).mapToObj(i -> times.get(first + 2 * i)).toList());
  }

  /** Sums up every row of the table, so that a run of a few cases keeps the mean true. */
  private static void summarize(List<List<String>> rows) throws IOException {
    double meanLog = rows.stream().mapToDouble(row -> Math.log(ratio(row))).sum() / rows.size();
    List<String> lowest = Collections.min(rows, Comparator.comparingDouble(JmhSuite::ratio));
    ResultTable summary = new ResultTable("jmh-summary", "ratio to Spark's reader", "value", "of");
    summary.add("geometric mean", ResultTable.ratio(Math.exp(meanLog)), rows.size() + " columns");
    summary.add("lowest", lowest.get(RATIO_CELL), lowest.get(0));
    summary.publish();
  }

  private static double ratio(List<String> row) {
    return Double.parseDouble(row.get(RATIO_CELL).replace("x", ""));
  }

  private static String nanos(double nanos) {
    return String.format(Locale.ROOT, "%.2f", nanos);
  }
}
