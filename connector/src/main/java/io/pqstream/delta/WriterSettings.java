package io.pqstream.delta;

import static io.pqstream.spark.conf.HadoopConfigurations.FOR_PARQUET_JAVA;

import io.pqstream.spark.task.RunningTask;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;

/**
 * Keeps parquet-java, which writes Delta's files, within a small heap. It holds a whole row group
 * in memory, and by default looks at its sizes first after 100 rows and then at least every 10,000.
 */
final class WriterSettings {
  private static final String FIRST_CHECK = "parquet.page.size.row.check.min";
  private static final String LONGEST_WAIT = "parquet.page.size.row.check.max";
  private static final String ESTIMATE = "parquet.page.size.check.estimate";
  private static final String ROW_GROUP_SIZE = "parquet.block.size";

  private static final long USUAL_ROW_GROUP = 128L << 20;
  private static final long SMALLEST_ROW_GROUP = 32L << 20;

  /** The rest of a task's heap is for its scan, its shuffle and the copies of a large row. */
  private static final int HEAP_FOR_EACH_ROW_GROUP_BYTE = 4;

  private WriterSettings() {}

  /** Adds to an application's Hadoop settings, and changes none that it has. */
  static void addTo(Configuration hadoop, SparkConf conf) {
    // These work together, so one that the user has set keeps the others at their defaults.
    if (Stream.of(FIRST_CHECK, LONGEST_WAIT, ESTIMATE).allMatch(key -> hadoop.get(key) == null)) {
      hadoop.set(FIRST_CHECK, "1", FOR_PARQUET_JAVA);
      hadoop.set(LONGEST_WAIT, "100", FOR_PARQUET_JAVA);
    }
    long rowGroup = executorHeap(conf) / RunningTask.slots(conf) / HEAP_FOR_EACH_ROW_GROUP_BYTE;
    if (rowGroup < USUAL_ROW_GROUP && hadoop.get(ROW_GROUP_SIZE) == null) {
      hadoop.set(
          ROW_GROUP_SIZE, Long.toString(Math.max(SMALLEST_ROW_GROUP, rowGroup)), FOR_PARQUET_JAVA);
    }
  }

  private static long executorHeap(SparkConf conf) {
    return conf.get("spark.master", "").matches("local(\\[.*)?")
        ? Runtime.getRuntime().maxMemory()
        : conf.getSizeAsMb("spark.executor.memory", "1g") << 20;
  }
}
