package io.pqstream.it.jobs;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;

/** Runs jobs with the switch and without. It lives in Spark's JVM, and keeps its tables there. */
final class Comparison {
  private static Comparison shared;

  /**
   * What came of a job.
   *
   * @param difference empty if there is none
   */
  record Verdict(Set<Rule> fired, String difference) implements Serializable {}

  /** What one run showed, and the text of its plans or of its error. */
  private record Answer(List<String> lines, String plans, String error) {}

  private final SparkSession switched;
  private final SparkSession plain;
  private final Path folder = Path.of("jobs").toAbsolutePath();
  private final Map<String, Path> tables = new HashMap<>();
  private int runs;

  private Comparison(SparkSession switched) {
    this.switched = switched;
    plain = Sessions.plain(switched);
    switched.sparkContext().setCheckpointDir(folder.resolve("checkpoints").toString());
  }

  static Verdict of(SparkSession spark, Job job) throws Exception {
    if (shared == null) {
      shared = new Comparison(spark);
    }
    return shared.judge(job);
  }

  private Verdict judge(Job job) throws Exception {
    Answer expected = run(job, false);
    if (!expected.error().isEmpty() && !job.known().orElseThrow().has(Known.Fact.MAY_FAIL)) {
      return new Verdict(Set.of(), "Plain Spark fails on " + job + "\n" + expected.error());
    }
    if (expected.plans().toLowerCase(Locale.ROOT).matches("(?s).*(pqstreamscan|scan pqstream).*")) {
      return new Verdict(Set.of(), "pqstream is in Spark's own plan:\n" + expected.plans());
    }
    Answer actual = run(job, true);
    return new Verdict(
        Rule.firedIn(actual.plans()),
        actual.lines().equals(expected.lines()) ? "" : cutDown(job, expected, actual));
  }

  /** Describes the smallest part of a job that still differs. */
  private String cutDown(Job job, Answer expected, Answer actual) throws Exception {
    for (Job smaller : job.smaller().toList()) {
      Answer theirs = run(smaller, false);
      Answer ours = run(smaller, true);
      if (!ours.lines().equals(theirs.lines())) {
        return cutDown(smaller, theirs, ours);
      }
    }
    if (!run(job, false).lines().equals(expected.lines())) {
      return "The generator is wrong: plain Spark does not repeat its answer to " + job;
    }
    int line =
        IntStream.iterate(0, i -> i + 1)
            .filter(i -> !line(expected, i).equals(line(actual, i)))
            .findFirst()
            .orElseThrow();
    boolean reordered =
        Lines.inOrder(expected.lines(), false).equals(Lines.inOrder(actual.lines(), false));
    return """
        %s
        gives %s, with %s. Line %d of %d, against %d:
          Spark:    %s
          pqstream: %s
        %s"""
        .formatted(
            job,
            reordered ? "another order" : "another answer",
            Rule.firedIn(actual.plans()),
            line + 1,
            expected.lines().size(),
            actual.lines().size(),
            line(expected, line),
            line(actual, line),
            actual.error());
  }

  private static String line(Answer answer, int index) {
    return index < answer.lines().size() ? answer.lines().get(index) : "(no more)";
  }

  private Answer run(Job job, boolean withSwitch) throws Exception {
    Path input = table(job);
    SparkSession reference = plain.newSession();
    Sessions.turnOff(reference);
    SparkSession spark = withSwitch ? switched.newSession() : reference;
    SparkSession.setActiveSession(spark);
    PlanTexts plans = new PlanTexts(spark);
    Path output = folder.resolve("written" + ++runs);
    try {
      List<String> lines = job.observe(new Run(spark, reference, job.source(), input, output));
      return new Answer(lines, plans.end(), "");
    } catch (Exception e) {
      return new Answer(List.of("fails with " + errorClass(e)), plans.end(), summary(e));
    } finally {
      spark.catalog().clearCache();
      spark
          .sparkContext()
          .getPersistentRDDs()
          .foreach(kept -> kept._2().isCheckpointed() ? kept._2().unpersist(true) : kept._2());
      FileUtils.deleteQuietly(output.toFile());
    }
  }

  private Path table(Job job) throws Exception {
    String name = (job.source().format + "_" + job.layout()).toLowerCase(Locale.ROOT);
    if (!tables.containsKey(name)) {
      Path table = folder.resolve("some tables").resolve(name);
      job.source().create(plain, job.layout(), table);
      if (tables.isEmpty()) {
        // The session that made the table is still the active one.
        SparkSession.active()
            .range(-3, Layout.ONE_ROW_GROUP.rows, 1, 1)
            .toDF("other")
            .write()
            .parquet(table.resolveSibling(Run.KEYS).toString());
      }
      tables.put(name, table);
    }
    return tables.get(name);
  }

  /** Adaptive execution wraps the errors of stages that happen to fail together. */
  @SuppressWarnings("deprecation") // Spark 3.5 has no other name for it.
  private static String errorClass(Exception error) {
    return ExceptionUtils.getThrowableList(error).stream()
        .map(cause -> cause instanceof SparkThrowable known ? known.getErrorClass() : null)
        .filter(name -> name != null && !name.startsWith("_LEGACY"))
        .findFirst()
        .orElse(ExceptionUtils.getRootCause(error).getClass().getName());
  }

  private static String summary(Exception error) {
    return String.join(
        "\n",
        ExceptionUtils.getStackTrace(ExceptionUtils.getRootCause(error))
            .lines()
            .limit(14)
            .toList());
  }
}
