package io.pqstream.spark.write;

import io.pqstream.spark.sidecar.SidecarJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes every call to the job's configured committer, and refreshes {@code _metadata} once that
 * has committed the job. It extends {@link FileOutputCommitter} only because Spark gives the output
 * path to no other kind, and asks no other kind where tasks should write.
 */
public final class SidecarCommitter extends FileOutputCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(SidecarCommitter.class);
  private static final String COMMITTER = "spark.sql.sources.outputCommitterClass";
  private static final String WRAPPED_COMMITTER = "pqstream.wrappedCommitterClass";
  private static final String PROTOCOL_WITH_COMMITTER =
      "org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol";

  private final Path output;
  private final OutputCommitter wrapped;

  /** Called by Spark, on the driver and in each task. */
  public SidecarCommitter(Path output, TaskAttemptContext context) throws IOException {
    super(output, context);
    this.output = output;
    Class<? extends OutputCommitter> type =
        context.getConfiguration().getClass(WRAPPED_COMMITTER, null, OutputCommitter.class);
    try {
      this.wrapped =
          FileOutputCommitter.class.isAssignableFrom(type)
              ? type.getDeclaredConstructor(Path.class, TaskAttemptContext.class)
                  .newInstance(output, context)
              : type.getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IOException("Cannot create the committer " + type.getName(), e);
    }
  }

  /**
   * Wraps the committer that Spark has configured for {@code job}.
   *
   * @throws IllegalArgumentException if the write will not end with that committer's commit
   */
  static void install(SparkSession spark, Job job, String commitProtocol) {
    Configuration configuration = job.getConfiguration();
    Path output = FileOutputFormat.getOutputPath(job);
    if (output.getName().startsWith(".spark-staging-")) {
      throw refusal("dynamic partition overwrite");
    }
    if (isStreamingSink(spark, output, configuration)) {
      throw refusal("writeStream");
    }
    if (!usesConfiguredCommitter(commitProtocol, configuration)) {
      throw refusal("the commit protocol " + commitProtocol);
    }
    configuration.set(WRAPPED_COMMITTER, Objects.requireNonNull(configuration.get(COMMITTER)));
    configuration.set(COMMITTER, SidecarCommitter.class.getName());
  }

  @Override
  public void commitJob(JobContext job) throws IOException {
    wrapped.commitJob(job);
    try {
      SidecarJob.write(SparkSession.active(), output.toString(), job.getConfiguration());
    } catch (Exception e) {
      // Spark's own exceptions are checked, though nothing declares them. Failing here would keep
      // Spark from updating the catalog, and invite a retry that appends the rows again.
      String message =
          "The data in "
              + output
              + " is committed, but its _metadata could not be refreshed, and any that is there"
              + " lacks the new files. Mend the cause and call PqStream.writeSidecar.";
      LOG.error(message, e);
      // Shells and notebooks show this stream even where the log is off, or goes to a file.
      scala.Console.err().println("pqstream: " + message + " The cause: " + e.getMessage());
    }
  }

  @Override
  public Path getWorkPath() throws IOException {
    Path work = wrapped instanceof FileOutputCommitter files ? files.getWorkPath() : null;
    return work == null ? output : work;
  }

  @Override
  public void setupJob(JobContext job) throws IOException {
    wrapped.setupJob(job);
  }

  @Override
  public void abortJob(JobContext job, JobStatus.State state) throws IOException {
    wrapped.abortJob(job, state);
  }

  @Override
  public void setupTask(TaskAttemptContext task) throws IOException {
    wrapped.setupTask(task);
  }

  @Override
  public boolean needsTaskCommit(TaskAttemptContext task) throws IOException {
    return wrapped.needsTaskCommit(task);
  }

  @Override
  public void commitTask(TaskAttemptContext task) throws IOException {
    wrapped.commitTask(task);
  }

  @Override
  public void abortTask(TaskAttemptContext task) throws IOException {
    wrapped.abortTask(task);
  }

  /** A write inside {@code foreachBatch} runs on a stream's thread too, but keeps no such log. */
  private static boolean isStreamingSink(SparkSession spark, Path output, Configuration job) {
    try {
      return spark.sparkContext().getLocalProperty("sql.streaming.queryId") != null
          && output.getFileSystem(job).exists(new Path(output, "_spark_metadata"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean usesConfiguredCommitter(String protocol, Configuration job) {
    for (Class<?> type = job.getClassByNameOrNull(protocol);
        type != null;
        type = type.getSuperclass()) {
      if (type.getName().equals(PROTOCOL_WITH_COMMITTER)) {
        return true;
      }
    }
    return false;
  }

  private static IllegalArgumentException refusal(String situation) {
    return new IllegalArgumentException(
        "writeSidecar cannot be used with "
            + situation
            + ", where nothing tells pqstream that the files are in place. Leave it out, and call"
            + " PqStream.writeSidecar(spark, path) after the write.");
  }
}
