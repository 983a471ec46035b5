package io.pqstream.iceberg;

import io.pqstream.iceberg.read.StreamingReadBuilder;
import io.pqstream.iceberg.read.TaskReads;
import io.pqstream.iceberg.shim.ModelRegistry;
import io.pqstream.iceberg.task.IcebergTask;
import io.pqstream.iceberg.write.StreamingWriteBuilder;
import io.pqstream.iceberg.write.TaskWrites;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ModelWriteBuilder;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.InputFile;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for one of Iceberg's Parquet models. Outside a task, and in a session that has turned
 * pqstream off, it only passes calls on.
 */
final class StreamingModel<D, S> implements FormatModel<D, S> {
  private final FormatModel<D, S> stock;
  private final FormatModel<?, ?> stockRows;
  private final Map<TaskContext, Served> tasks;

  /** What a running task keeps from one file to the next. */
  private record Served(TaskReads reads, TaskWrites writes) {}

  private StreamingModel(
      FormatModel<D, S> stock, FormatModel<?, ?> stockRows, Map<TaskContext, Served> tasks) {
    this.stock = stock;
    this.stockRows = stockRows;
    this.tasks = tasks;
  }

  @SuppressWarnings("LockOnNonEnclosingClassLiteral")
  static void install() {
    // The registry's own lock, so that no task starts with only one of the two in place.
    synchronized (FormatModelRegistry.class) {
      FormatModel<?, ?> rows = ModelRegistry.parquet(InternalRow.class);
      if (!(rows instanceof StreamingModel)) {
        Map<TaskContext, Served> tasks = new ConcurrentHashMap<>();
        for (Class<?> type : List.of(InternalRow.class, ColumnarBatch.class)) {
          ModelRegistry.replace(new StreamingModel<>(ModelRegistry.parquet(type), rows, tasks));
        }
      }
    }
  }

  static boolean servesThisTask() {
    return ModelRegistry.parquet(ColumnarBatch.class) instanceof StreamingModel<?, ?> model
        && model.served() != null;
  }

  @Override
  public FileFormat format() {
    return stock.format();
  }

  @Override
  public Class<? extends D> type() {
    return stock.type();
  }

  @Override
  public Class<S> schemaType() {
    return stock.schemaType();
  }

  @Override
  public ReadBuilder<D, S> readBuilder(InputFile file) {
    ReadBuilder<D, S> builder = stock.readBuilder(file);
    Served task = served();
    return task == null
        ? builder
        : new StreamingReadBuilder<>(builder, stockRows, type(), file, task.reads());
  }

  @Override
  public ModelWriteBuilder<D, S> writeBuilder(EncryptedOutputFile file) {
    ModelWriteBuilder<D, S> builder = stock.writeBuilder(file);
    Served task = type() == InternalRow.class ? served() : null;
    return task == null ? builder : new StreamingWriteBuilder<>(builder, file, task.writes());
  }

  private @Nullable Served served() {
    TaskContext context = TaskContext.get();
    if (context == null) {
      return null;
    }
    Served served = tasks.get(context);
    IcebergTask task = served == null ? IcebergTask.ifServed(context) : null;
    if (task != null) {
      served =
          tasks.computeIfAbsent(
              context, same -> new Served(new TaskReads(task), new TaskWrites(task)));
      context.addTaskCompletionListener((TaskCompletionListener) ended -> tasks.remove(context));
    }
    return served;
  }
}
