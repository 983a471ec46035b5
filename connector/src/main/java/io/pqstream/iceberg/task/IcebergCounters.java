package io.pqstream.iceberg.task;

import io.pqstream.spark.shim.JavaBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.EnumMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.util.LongAccumulator;

/**
 * Shows what pqstream did, as named accumulators on a stage's page and in the event log. The
 * metrics of a scan are Iceberg's, and a format model cannot add to them.
 *
 * <p>The accumulators travel in Spark's configuration. A task that deserializes one thereby
 * registers it, as it does those in its closure. This class loads without Iceberg.
 */
public final class IcebergCounters {
  private static final String KEY_PREFIX = "spark.plugins.internal.pqstream.iceberg.";

  /** What is counted. */
  public enum Counter {
    SPLITS_READ("splits read"),
    FILES_WRITTEN("files written"),
    FELL_BACK("splits and files that fell back"),
    PAGES_STREAMED("pages streamed");

    private final String description;

    Counter(String description) {
      this.description = description;
    }
  }

  private final Map<Counter, LongAccumulator> accumulators = new EnumMap<>(Counter.class);

  /** Creates the accumulators on the driver, before any executor has copied {@code conf}. */
  public void register(SparkContext context, SparkConf conf) {
    try {
      for (Counter counter : Counter.values()) {
        LongAccumulator sum = context.longAccumulator("pqstream Iceberg " + counter.description);
        accumulators.put(counter, sum);
        conf.set(KEY_PREFIX + counter, Base64.getEncoder().encodeToString(JavaBytes.pack(sum)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tells whether the plug-in has started in an application. */
  public static boolean areRegistered(SparkConf conf) {
    return conf.contains(KEY_PREFIX + Counter.SPLITS_READ);
  }

  /** Counts for the task on this thread. */
  synchronized void add(SparkConf conf, Counter counter, long amount) {
    if (amount > 0 && areRegistered(conf)) {
      accumulators
          .computeIfAbsent(counter, same -> unpack(conf.get(KEY_PREFIX + counter)))
          .add(amount);
    }
  }

  private static LongAccumulator unpack(String text) {
    try {
      return JavaBytes.unpack(Base64.getDecoder().decode(text), LongAccumulator.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
