package io.pqstream.spark.write;

import io.pqstream.memory.Closeables;
import io.pqstream.memory.Workspace;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.task.TaskWorkspace;
import io.pqstream.write.FileLayout;
import io.pqstream.write.ParquetFileWriter;
import io.pqstream.write.ValueRules;
import io.pqstream.write.WriteContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open files of one task, which share one budget. It is held until the task ends, because a
 * sort that feeds the task would not give it back for the next file. Outside a task it is held
 * until the last file closes.
 */
final class TaskFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TaskFiles.class);

  private final @Nullable TaskContext task = TaskContext.get();
  private final FileLayout layout;
  private final ValueRules rules;
  private final Workspace workspace;
  private final WriteContext context;
  private final Set<OpenFile> open = new LinkedHashSet<>();
  private boolean ended;

  private TaskFiles(FileLayout layout, PqStreamOptions options, ValueRules rules) {
    this.layout = layout;
    this.rules = rules;
    this.workspace = TaskWorkspace.reserve(options, WriteContext.usefulBudget(layout));
    this.context = new WriteContext(workspace);
  }

  static TaskFiles start(FileLayout layout, PqStreamOptions options, ValueRules rules) {
    TaskFiles files = new TaskFiles(layout, options, rules);
    if (files.task != null) {
      // Spark closes the writers of a failed task as it does any others, but after this listener.
      TaskFailureListener failed = (task, cause) -> files.end();
      TaskCompletionListener completed = task -> files.end();
      files.task.addTaskFailureListener(failed);
      files.task.addTaskCompletionListener(completed);
    }
    return files;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean servesThisTask() {
    return !ended && task == TaskContext.get();
  }

  OpenFile open(String path, Configuration configuration) throws IOException {
    OpenFile writer = new OpenFile(path, configuration, this);
    open.add(writer);
    return writer;
  }

  ParquetFileWriter newFileWriter(OutputStream out) {
    return ParquetFileWriter.open(context, layout, rules, out);
  }

  /** Notes that a file is complete or deleted. */
  void closed(OpenFile writer) {
    open.remove(writer);
    if (task == null && open.isEmpty()) {
      end();
    }
  }

  /** Deletes the files that are not complete, and gives back all memory. */
  private void end() {
    if (ended) {
      return;
    }
    ended = true;
    List<Closeable> resources = new ArrayList<>();
    open.forEach(writer -> resources.add(writer::discard));
    resources.add(context);
    resources.add(workspace);
    try {
      Closeables.closeAll(resources);
    } catch (IOException e) {
      LOG.warn("Could not clean up after a write", e);
    }
  }
}
