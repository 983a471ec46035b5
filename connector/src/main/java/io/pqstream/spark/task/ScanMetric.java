package io.pqstream.spark.task;

import java.util.Arrays;
import java.util.Locale;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What a scan reports in Spark's SQL tab. */
public enum ScanMetric {
  PAGES_STREAMED("pagesStreamed", "pages streamed"),
  PAGES_SKIPPED("pagesSkipped", "pages skipped"),
  PEAK_READER_MEMORY("peakReaderMemory", "peak reader memory"),
  UNRESERVED_MEMORY("unreservedMemory", "peak memory that Spark did not grant"),
  BYTES_SPILLED("bytesSpilled", "bytes spilled"),
  FILES_FELL_BACK("filesFellBack", "files that fell back"),
  FILES_SKIPPED("filesSkipped", "missing or corrupt files skipped"),
  FILES_PRUNED("filesPruned", "files pruned by the sidecar"),
  ROW_GROUPS_PRUNED("rowGroupsPruned", "row groups pruned"),
  ROW_GROUPS_SUMMARIZED("rowGroupsSummarized", "row groups answered from statistics"),
  ROWS_FILTERED("rowsFiltered", "rows dropped before decoding"),
  REQUESTS("requests", "requests"),
  BYTES_FETCHED("bytesFetched", "bytes fetched"),
  CACHE_HITS("cacheHits", "cache hits");

  private final String key;
  private final String description;

  ScanMetric(String key, String description) {
    this.key = key;
    this.description = description;
  }

  /** Returns the name of the metric in the scan's plan node. */
  public String key() {
    return key;
  }

  public String description() {
    return description;
  }

  /** Returns a new metric for a node that is not a V2 scan. */
  public SQLMetric forNode(SparkContext context) {
    return declare() instanceof Bytes || declare() instanceof PeakBytes
        ? SQLMetrics.createSizeMetric(context, description, -1)
        : SQLMetrics.createMetric(context, description);
  }

  /** Returns the value for two readers of one task. */
  public long combine(long first, long second) {
    return this == PEAK_READER_MEMORY || this == UNRESERVED_MEMORY
        ? Math.max(first, second)
        : first + second;
  }

  public CustomMetric declare() {
    Count metric =
        switch (this) {
          case PEAK_READER_MEMORY, UNRESERVED_MEMORY -> new PeakBytes();
          case BYTES_SPILLED, BYTES_FETCHED -> new Bytes();
          default -> new Count();
        };
    metric.declared = this;
    return metric;
  }

  public CustomTaskMetric report(long value) {
    return new Value(key, value);
  }

  /** What a whole task has come to, whichever of its readers reports it. */
  record Value(String name, long value) implements CustomTaskMetric {
    /** From Spark 4.2 on, this overrides a method that adds up the reports of a task's readers. */
    public CustomTaskMetric mergeWith(CustomTaskMetric other) {
      return other.value() > value ? other : this;
    }
  }

  /**
   * A sum over tasks. Spark's UI makes an instance of its own from the class name, and asks that
   * one only to aggregate: hence a class for each way of showing values, and none for each metric.
   */
  public static class Count implements CustomMetric {
    private ScanMetric declared = REQUESTS;

    @Override
    public String name() {
      return declared.key;
    }

    @Override
    public String description() {
      return declared.description;
    }

    @Override
    public String aggregateTaskMetrics(long[] values) {
      return String.format(Locale.ROOT, "%,d", Arrays.stream(values).sum());
    }
  }

  /** A sum over tasks, shown as a size. */
  public static final class Bytes extends Count {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return size(Arrays.stream(values).sum());
    }
  }

  /** The largest size of any task. */
  public static final class PeakBytes extends Count {
    @Override
    public String aggregateTaskMetrics(long[] values) {
      return size(Arrays.stream(values).max().orElse(0));
    }
  }

  private static String size(long bytes) {
    int unit = Math.max(0, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10);
    return unit == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT, "%.1f %siB", (double) bytes / (1L << (10 * unit)), " KMGTPE".charAt(unit));
  }
}
