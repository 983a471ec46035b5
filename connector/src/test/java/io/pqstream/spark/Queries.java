package io.pqstream.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Makes data with Spark's own writer, and looks into the plans of queries that have run. */
public final class Queries {
  /** Rows in {@link #writeEvents}. */
  public static final int EVENTS = 600;

  private Queries() {}

  /** Writes six files, under three days and two regions, of which one has awkward characters. */
  public static String writeEvents(Path folder) {
    String path = folder.resolve("events").toString();
    SharedSpark.session()
        .range(0, EVENTS, 1, 1)
        .selectExpr(
            "id",
            "if(id % 7 = 0, null, concat('name ', id)) name",
            "named_struct('bytes', binary(repeat(sha2(string(id), 256), 20)), 'path', string(id))"
                + " image",
            "array(id, null, id + 1) numbers",
            "date_add(date'2026-01-31', int(id div 200)) day",
            "if(id % 2 = 0, 'a b%:c', null) region")
        .write()
        .option("compression", "none")
        .partitionBy("day", "region")
        .parquet(path);
    return path;
  }

  /** Writes the ids from {@code first} up to {@code end} as the one file {@code file}. */
  public static Path writeIds(Path file, long first, long end) throws IOException {
    Path scratch = file.resolveSibling("_scratch");
    SharedSpark.session()
        .range(first, end, 1, 1)
        .write()
        .mode("overwrite")
        .option("compression", "none")
        .parquet(scratch.toString());
    return Files.move(dataFiles(scratch).get(0), file);
  }

  public static List<Path> dataFiles(Path folder) {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(f -> f.getFileName().toString().startsWith("part-")).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asserts equal schemas, and equal rows in any order, of which there must be some. */
  public static void assertSame(Dataset<Row> actual, Dataset<Row> expected) {
    assertThat(actual.schema().treeString()).isEqualTo(expected.schema().treeString());
    assertThat(json(actual)).isNotEmpty().isEqualTo(json(expected));
  }

  private static List<String> json(Dataset<Row> frame) {
    return frame.collectAsList().stream().map(Row::json).sorted().toList();
  }

  /** Returns the sum of a metric over the V2 scans of a query that has been collected. */
  public static long metric(Dataset<?> query, ScanMetric metric) {
    return metric(query, metric.key());
  }

  /** Returns the sum of one of Spark's own metrics over the V1 scans of a collected query. */
  public static long scanMetric(Dataset<?> query, String key) {
    return nodes(query).stream()
        .filter(FileSourceScanExec.class::isInstance)
        .mapToLong(scan -> scan.metrics().apply(key).value())
        .sum();
  }

  public static long metric(Dataset<?> query, String key) {
    return nodes(query).stream()
        .filter(BatchScanExec.class::isInstance)
        .mapToLong(scan -> scan.metrics().apply(key).value())
        .sum();
  }

  /** Runs {@code queries}, and returns the sum of a metric over their V1 scans. */
  public static long accumulated(ScanMetric metric, Runnable queries) throws TimeoutException {
    AtomicLong sum = new AtomicLong();
    String name = "pqstream " + metric.description();
    onEachTask(
        queries,
        end ->
            ScalaCollections.<AccumulableInfo>list(end.taskInfo(), "accumulables").stream()
                .filter(update -> update.name().contains(name))
                .forEach(update -> sum.addAndGet((Long) update.update().get())));
    return sum.get();
  }

  /** Runs {@code queries}, and shows the end of each of their tasks to {@code observer}. */
  public static void onEachTask(Runnable queries, Consumer<SparkListenerTaskEnd> observer)
      throws TimeoutException {
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            observer.accept(end);
          }
        };
    var context = SharedSpark.session().sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    try {
      queries.run();
      context.listenerBus().waitUntilEmpty();
    } finally {
      context.removeSparkListener(listener);
    }
  }

  /** Returns the nodes of the physical plan, also those inside adaptive stages. */
  public static List<SparkPlan> nodes(Dataset<?> query) {
    List<SparkPlan> nodes = new ArrayList<>(List.of(query.queryExecution().executedPlan()));
    for (int i = 0; i < nodes.size(); i++) {
      SparkPlan node = nodes.get(i);
      if (node instanceof AdaptiveSparkPlanExec adaptive) {
        nodes.add(adaptive.executedPlan());
      } else if (node instanceof QueryStageExec stage) {
        nodes.add(stage.plan());
      } else {
        nodes.addAll(ScalaCollections.list(node, "children"));
      }
    }
    return nodes;
  }

  public static String plan(Dataset<?> query) {
    return query.queryExecution().executedPlan().toString();
  }
}
