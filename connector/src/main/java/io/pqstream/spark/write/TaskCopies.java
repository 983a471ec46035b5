package io.pqstream.spark.write;

import io.pqstream.write.ParquetFileWriter;
import io.pqstream.write.RowWriter;
import io.pqstream.write.StoredValue;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * What passes beside the rows from a task's plan to its writer: the columns or stored values that
 * the next row lacks, and back the count of the bytes that were copied. Both run on the task's
 * thread.
 */
public final class TaskCopies {
  /** The key of the metric. */
  public static final String METRIC = "bytesCopied";

  private static final ThreadLocal<@Nullable TaskCopies> OF_THREAD = new ThreadLocal<>();

  private final Map<List<Integer>, StoredValue> offered = new HashMap<>();
  private @Nullable PassedRow whole;
  private LongConsumer metric = bytes -> {};
  private boolean hasWriter;

  private TaskCopies() {}

  public static TaskCopies ofTask() {
    TaskCopies copies = OF_THREAD.get();
    TaskContext task = TaskContext.get();
    if (copies == null) {
      copies = new TaskCopies();
      if (task != null) {
        OF_THREAD.set(copies);
        task.addTaskCompletionListener((TaskCompletionListener) ended -> OF_THREAD.remove());
      }
    }
    return copies;
  }

  public static SQLMetric newMetric(SparkContext context) {
    return SQLMetrics.createSizeMetric(context, "bytes copied", 0);
  }

  public void countIn(SQLMetric bytesCopied) {
    metric = bytesCopied::add;
  }

  /** Tells whether a row of this task has reached one of pqstream's writers. */
  public boolean hasWriter() {
    return hasWriter;
  }

  /**
   * Has the writer take a value of the next row from its page.
   *
   * @param field the ordinals of a written column and of any fields of structs within it
   */
  public void offer(List<Integer> field, StoredValue value) {
    offered.put(field, value);
  }

  /** Has the writer take this in the place of the next row. */
  void offer(PassedRow row) {
    whole = row;
  }

  /** Throws unless the last row was written with what was offered for it. */
  public void requireTaken() {
    if (whole != null || !offered.isEmpty()) {
      throw new IllegalStateException(
          "A write that was planned for pqstream went to another writer");
    }
  }

  /** Writes a row of the plan, wherever its values lie. */
  public void write(InternalRow row, RowWriter<InternalRow> rows, Flusher file) throws IOException {
    hasWriter = true;
    if ((whole == null ? row : whole) instanceof PassedRow passed) {
      whole = null;
      passed.writeTo(file, rows);
    } else if (offered.isEmpty()) {
      rows.write(row);
    } else {
      rows.write(row, offered);
      offered.clear();
    }
  }

  /** Counts what a finished file has copied. */
  public void count(ParquetFileWriter file) {
    metric.accept(file.bytesCopied());
  }

  /** A file that may hold rows of a scan's batch. */
  @FunctionalInterface
  public interface Flusher {
    /** Encodes them, unless the file has ended. */
    void flushRows();
  }
}
