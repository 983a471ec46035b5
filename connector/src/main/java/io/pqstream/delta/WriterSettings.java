package io.pqstream.delta;

import io.pqstream.spark.task.RunningTask;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;

/**
 * Keeps parquet-java, which writes Delta's files, within a small heap. It holds a whole row group
 * in memory, and by default looks at its sizes first after 100 rows and then at least every 10,000.
 */
final class WriterSettings {
  private static final long USUAL_ROW_GROUP = 128L << 20;
  private static final long SMALLEST_ROW_GROUP = 32L << 20;

  /** The rest of a task's heap is for its scan, its shuffle and the copies of a large row. */
  private static final int HEAP_FOR_EACH_ROW_GROUP_BYTE = 4;

  private WriterSettings() {}

  /** Returns the Hadoop settings for an application. */
  static Map<String, String> of(SparkConf conf) {
    Map<String, String> settings = new HashMap<>();
    settings.put("parquet.page.size.row.check.min", "1");
    settings.put("parquet.page.size.row.check.max", "100");
    long rowGroup = executorHeap(conf) / RunningTask.slots(conf) / HEAP_FOR_EACH_ROW_GROUP_BYTE;
    if (rowGroup < USUAL_ROW_GROUP) {
      settings.put("parquet.block.size", Long.toString(Math.max(SMALLEST_ROW_GROUP, rowGroup)));
    }
    return settings;
  }

  private static long executorHeap(SparkConf conf) {
    return conf.get("spark.master", "").matches("local(\\[.*)?")
        ? Runtime.getRuntime().maxMemory()
        : conf.getSizeAsMb("spark.executor.memory", "1g") << 20;
  }
}
