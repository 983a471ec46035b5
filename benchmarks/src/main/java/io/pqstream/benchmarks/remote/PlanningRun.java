package io.pqstream.benchmarks.remote;

import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import io.pqstream.spark.sidecar.SidecarJob;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/** Writes a sidecar of 100,000 row groups and plans from it, in a Spark with a 1 GB heap. */
public final class PlanningRun {
  private PlanningRun() {}

  /** Runs it in a JVM of its own, which ends if it runs out of memory. */
  static void fork() throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Xms1g", "-Xmx1g", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), PlanningRun.class.getName()));
    int exitCode = new ProcessBuilder(command).inheritIO().start().waitFor();
    if (exitCode != 0) {
      throw new IllegalStateException("Planning ended with exit code " + exitCode);
    }
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = LocalSpark.start(RemoteSuite.CORES, RemoteSuite.SETTINGS)) {
      Path folder = RemoteData.manyRowGroups(spark, Settings.scale(1000, 5));
      if (Settings.prepareOnly()) {
        return;
      }
      Files.deleteIfExists(folder.resolve("_metadata"));
      long start = System.nanoTime();
      long rowGroups = SidecarJob.write(spark, folder.toString()).rowGroups();
      long written = System.nanoTime();
      long rows =
          spark
              .read()
              .format("pqstream")
              .load(RemoteSuite.slow(folder))
              .where("c0 between -50 and -1")
              .count();
      long answered = System.nanoTime();
      if (rows != 50) {
        throw new IllegalStateException("The query found " + rows + " rows instead of 50");
      }
      ResultTable table =
          new ResultTable(
              "remote-planning",
              "row groups of 20 columns",
              "sidecar",
              "writing it",
              "first query",
              "requests");
      table.add(
          String.format(Locale.ROOT, "%,d", rowGroups),
          ResultTable.mebibytes((double) Files.size(folder.resolve("_metadata"))),
          ResultTable.seconds((written - start) / 1e9),
          ResultTable.seconds((answered - written) / 1e9),
          Long.toString(SlowFileSystem.REQUESTS.get()));
      table.publish();
    }
  }
}
