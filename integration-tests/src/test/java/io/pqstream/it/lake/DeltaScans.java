package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Runs work on Delta tables, and proves from plans and metrics which reader had it. */
record DeltaScans(SparkSession spark) {
  private static final String SWITCH = "spark.pqstream.delta";

  void sql(String... statements) {
    for (String statement : statements) {
      spark.sql(statement).collectAsList();
    }
  }

  /** Returns the rows of a query, which must be some, and the same from both readers. */
  List<String> same(String query) throws Exception {
    return same(query, () -> rows(spark.sql(query)));
  }

  List<String> same(String description, Callable<List<String>> work) throws Exception {
    List<String> streamed = by("pqstream", work);
    assertThat(streamed).as(description).isNotEmpty().isEqualTo(stock(work));
    return streamed;
  }

  List<String> streamed(String query) throws Exception {
    return by("pqstream", () -> rows(spark.sql(query)));
  }

  <T> T stock(Callable<T> work) throws Exception {
    return with(SWITCH, "false", () -> by("parquet", work));
  }

  /** Runs work that must scan all its data files in the given format. */
  <T> T by(String format, Callable<T> work) throws Exception {
    List<String> scans = new CopyOnWriteArrayList<>();
    AtomicBoolean hasMetrics = new AtomicBoolean();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onStageCompleted(SparkListenerStageCompleted stage) {
            if (stage.stageInfo().accumulables().toString().contains("pqstream ")) {
              hasMetrics.set(true);
            }
          }

          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof SparkListenerSQLExecutionStart start) {
              start
                  .physicalPlanDescription()
                  .lines()
                  .filter(line -> line.contains("FileScan") && !line.contains("DeltaLogFileIndex"))
                  .forEach(scans::add);
            }
          }
        };
    spark.conf().set("spark.sql.ui.explainMode", "simple");
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      T result = work.call();
      spark.sparkContext().listenerBus().waitUntilEmpty();
      // On Spark 3.5 the change feed hides its scans from explain.
      assertThat(hasMetrics.get()).as("pqstream's metrics").isEqualTo(format.equals("pqstream"));
      assertThat(scans).allMatch(scan -> scan.contains("FileScan " + format));
      return result;
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
  }

  <T> T with(String setting, String value, Callable<T> work) throws Exception {
    String before = spark.conf().get(setting, (String) null);
    spark.conf().set(setting, value);
    try {
      return work.call();
    } finally {
      if (before == null) {
        spark.conf().unset(setting);
      } else {
        spark.conf().set(setting, before);
      }
    }
  }

  static List<String> rows(Dataset<Row> query) {
    return query.collectAsList().stream().map(Row::json).sorted().toList();
  }
}
