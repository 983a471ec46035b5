package io.pqstream.cli;

import io.pqstream.diagnose.ScratchDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.JavaSparkStatusTracker;
import org.apache.spark.sql.SparkSession;

/** The Spark of one command: the cluster's under {@code spark-submit}, or else an embedded one. */
final class CommandSpark implements Closeable {
  /** More tasks than this leave each too little of a 512 MB heap. */
  private static final int MOST_EMBEDDED_TASKS = 4;

  private final SparkSession session;
  private final ScratchDirectory warehouse;

  private CommandSpark(SparkSession session, ScratchDirectory warehouse) {
    this.session = session;
    this.warehouse = warehouse;
  }

  static CommandSpark start(SparkConf conf, Subcommand command) throws IOException {
    ScratchDirectory warehouse = ScratchDirectory.create();
    if (!conf.contains("spark.submit.deployMode")) {
      int tasks = Math.min(MOST_EMBEDDED_TASKS, Runtime.getRuntime().availableProcessors());
      conf.setIfMissing("spark.master", "local[" + tasks + "]")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false")
          .setIfMissing("spark.sql.shuffle.partitions", Integer.toString(4 * tasks))
          .setIfMissing("spark.sql.warehouse.dir", warehouse.path().toString());
    }
    if (conf.get("spark.master").startsWith("local")) {
      // The executor is this JVM, which must outlive a task that runs out of memory to report it.
      conf.setIfMissing("spark.executor.killOnFatalError.depth", "0");
    }
    conf.setIfMissing("spark.app.name", command.spec.qualifiedName())
        .setIfMissing("spark.ui.showConsoleProgress", "false");
    // Spark logs a failed task with its stack trace, several times over.
    conf.setIfMissing("spark.log.level", command.verbose ? "INFO" : "OFF");
    if (command.verbose) {
      Configurator.setRootLevel(Level.INFO);
    }
    return new CommandSpark(SparkSession.builder().config(conf).getOrCreate(), warehouse);
  }

  SparkSession session() {
    return session;
  }

  /** Says how far the running stages are, for {@link Progress}. */
  String tasksDone() {
    JavaSparkStatusTracker tracker =
        JavaSparkContext.fromSparkContext(session.sparkContext()).statusTracker();
    List<SparkStageInfo> stages =
        Arrays.stream(tracker.getActiveStageIds())
            .mapToObj(tracker::getStageInfo)
            .filter(stage -> stage != null)
            .toList();
    return stages.isEmpty()
        ? "planning"
        : stages.stream().mapToInt(SparkStageInfo::numCompletedTasks).sum()
            + " of "
            + stages.stream().mapToInt(SparkStageInfo::numTasks).sum()
            + " tasks";
  }

  /** Escapes a path that Spark would otherwise take for a glob. */
  static String literal(String path) {
    return path.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
  }

  @Override
  public void close() throws IOException {
    try (warehouse) {
      session.stop();
    }
  }
}
