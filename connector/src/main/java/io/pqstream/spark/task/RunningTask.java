package io.pqstream.spark.task;

import io.pqstream.memory.MemoryGrant;
import io.pqstream.spark.shim.SparkInternal;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.rdd.InputFileBlockHolder;

/** What the executor offers the task on this thread. */
public final class RunningTask {
  private static final Pattern LOCAL_THREADS = Pattern.compile("local(?:\\[(\\d+|\\*).*])?");

  private RunningTask() {}

  /**
   * Returns the task's execution memory as a pool.
   *
   * @param holderIsIdle tells, on any thread, whether Spark may take the whole reservation back
   */
  public static MemoryGrant memory(TaskContext task, BooleanSupplier holderIsIdle) {
    return SparkInternal.TASK_MEMORY.isLinked()
        ? TaskReservation.of(task, holderIsIdle)
        : MemoryGrant.UNLIMITED;
  }

  /** Returns the bytes of Spark's on-heap pool that fall to each task when every slot is busy. */
  public static long memoryShare() {
    if (!SparkInternal.TASK_MEMORY.isLinked()) {
      return Runtime.getRuntime().maxMemory() / 4 / Runtime.getRuntime().availableProcessors();
    }
    MemoryManager pool = SparkEnv.get().memoryManager();
    synchronized (pool) {
      return (pool.maxOnHeapStorageMemory() + pool.onHeapExecutionMemoryUsed())
          / slots(SparkEnv.get().conf());
    }
  }

  /**
   * Returns what is left of {@link #memoryShare} by the cached blocks that Spark will not evict.
   */
  static long shareBesideCache() {
    SparkConf conf = SparkEnv.get().conf();
    long share = memoryShare();
    long safe = (long) (share * conf.getDouble("spark.memory.storageFraction", 0.5));
    return share
        - Math.min(safe, SparkEnv.get().memoryManager().onHeapStorageMemoryUsed() / slots(conf));
  }

  /** Returns how many tasks an executor runs at once. */
  public static int slots(SparkConf conf) {
    int cores = Runtime.getRuntime().availableProcessors();
    Matcher local = LOCAL_THREADS.matcher(conf.get("spark.master", ""));
    if (!local.matches()) {
      cores = conf.getInt("spark.executor.cores", cores);
    } else if (local.group(1) == null) {
      cores = 1;
    } else if (!local.group(1).equals("*")) {
      cores = Integer.parseInt(local.group(1));
    }
    return (int) Math.max(1, cores / conf.getDouble("spark.task.cpus", 1));
  }

  /** Returns an unused path in one of Spark's local directories. */
  public static Path newSpillPath() {
    return SparkInternal.LOCAL_DIRECTORIES.isLinked()
        ? SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2().toPath()
        : Path.of(System.getProperty("java.io.tmpdir"), "pqstream-" + UUID.randomUUID());
  }

  /** Sets what {@code input_file_name()} and its kin return. */
  public static void enterFile(String uri, long start, long length) {
    if (SparkInternal.INPUT_FILE_NAME.isLinked()) {
      InputFileBlockHolder.set(uri, start, length);
    }
  }

  /** Undoes {@link #enterFile}. */
  public static void leaveFile() {
    if (SparkInternal.INPUT_FILE_NAME.isLinked()) {
      InputFileBlockHolder.unset();
    }
  }
}
