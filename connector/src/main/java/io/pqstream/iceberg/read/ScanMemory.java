package io.pqstream.iceberg.read;

import io.pqstream.iceberg.task.IcebergCounters.Counter;
import io.pqstream.iceberg.task.IcebergTask;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.Workspace;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ReadOptions;
import io.pqstream.spark.task.TaskWorkspace;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A reservation with its buffers, used by one split at a time and closed when the task ends. */
final class ScanMemory implements Closeable {
  private final IcebergTask task;
  private final long usefulBytes;
  private final ReadOptions options;
  private final Workspace workspace;
  private final ReadContext context;
  private volatile @Nullable SplitBatches user;
  private long pagesCounted;
  private boolean closed;

  ScanMemory(IcebergTask task, long usefulBytes, ReadOptions options) {
    this.task = task;
    this.usefulBytes = usefulBytes;
    this.options = options;
    this.workspace = TaskWorkspace.reserve(task.options(), usefulBytes, this::isIdle);
    this.context = new ReadContext(workspace, options);
    task.closeAtEnd(this);
  }

  boolean isIdle() {
    return user == null;
  }

  boolean suits(long wantedBytes, ReadOptions wantedOptions) {
    return wantedBytes <= usefulBytes && wantedOptions.equals(options);
  }

  ReadContext context() {
    return context;
  }

  void lendTo(SplitBatches split) {
    user = split;
  }

  /** Takes the memory back from a split that has closed. */
  void release() {
    long pages = context.counters().pagesStreamed();
    task.count(Counter.PAGES_STREAMED, pages - pagesCounted);
    pagesCounted = pages;
    user = null;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      Closeables.closeAll(Arrays.asList(user, context, workspace));
    }
  }
}
