package io.pqstream.benchmarks.jmh;

import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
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
  public static void main(String[] arguments)
      throws IOException, InterruptedException, RunnerException {
    List<ColumnCase> cases = select(arguments);
    for (ColumnCase column : cases) {
      column.file();
    }
    if (SparkSession.getDefaultSession().isDefined()) {
      SparkSession.getDefaultSession().get().stop();
    }
    if (Settings.prepareOnly()) {
      return;
    }
    for (ColumnCase column : cases) {
      requireEqualChecksums(column);
    }
    ResultTable table =
        new ResultTable("jmh", "column", "Spark, ns a row", "pqstream, ns a row", "ratio");
    for (ColumnCase column : cases) {
      List<Double> iterations = nanosPerScan(column);
      double spark = medianOfEveryOther(iterations, 0) / column.rows();
      double ours = medianOfEveryOther(iterations, 1) / column.rows();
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

  private static void requireEqualChecksums(ColumnCase column)
      throws IOException, InterruptedException {
    ColumnScan scan = new ColumnScan(column);
    long spark = scan.spark();
    long ours = scan.pqstream();
    if (spark != ours) {
      throw new IllegalStateException(
          column.label() + ": Spark's checksum is " + spark + " and pqstream's is " + ours);
    }
    System.out.println(column.label() + ": both checksums are " + Long.toHexString(ours));
  }

  /** Returns the time of each iteration, in order. */
  private static List<Double> nanosPerScan(ColumnCase column) throws RunnerException {
    TimeValue iteration = TimeValue.milliseconds(Settings.scale(200, 10));
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(ScanBenchmark.class.getName())
            .param("column", column.name())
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
    return result.getBenchmarkResults().stream()
        .flatMap(fork -> fork.getIterationResults().stream())
        .map(timed -> timed.getPrimaryResult().getScore())
        .toList();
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
