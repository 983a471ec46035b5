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
import org.apache.spark.sql.execution.datasources.SQLHadoopMapReduceCommitProtocol;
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

  private static final String STAGING_PREFIX = ".spark-staging-";

  private final Path output;
  private final OutputCommitter wrapped;
  private boolean committed;

  /** Called by Spark, on the driver and in each task. */
  public SidecarCommitter(Path output, TaskAttemptContext context) throws IOException {
    super(output, context);
    this.output = output;
    // Spark's protocol creates the committer that the configuration names, so name the user's.
    Configuration configuration = context.getConfiguration();
    configuration.set(COMMITTER, configuration.get(WRAPPED_COMMITTER));
    try {
      this.wrapped =
          new SQLHadoopMapReduceCommitProtocol("", output.toString(), false)
              .setupCommitter(context);
    } finally {
      configuration.set(COMMITTER, SidecarCommitter.class.getName());
    }
  }

  /** Refuses a write that will not end with a commit of the configured committer. */
  static void check(Job job, String commitProtocol, boolean dynamicOverwrite) {
    if (dynamicOverwrite) {
      throw refusal("dynamic partition overwrite");
    }
    Class<?> protocol = job.getConfiguration().getClassByNameOrNull(commitProtocol);
    if (protocol == null || !SQLHadoopMapReduceCommitProtocol.class.isAssignableFrom(protocol)) {
      throw refusal("the commit protocol " + commitProtocol);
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

    if (isStreamingSink(spark, output, configuration)) {
      throw refusal("writeStream");
    }
    check(job, commitProtocol, output.getName().startsWith(STAGING_PREFIX));
    configuration.set(WRAPPED_COMMITTER, Objects.requireNonNull(configuration.get(COMMITTER)));
    configuration.set(COMMITTER, SidecarCommitter.class.getName());
  }

  @Override
  public void commitJob(JobContext job) throws IOException {
    wrapped.commitJob(job);
    committed = true;
    SparkSession spark = SparkSession.active();
    try {
      SidecarJob.write(spark, output.toString(), job.getConfiguration());
    } catch (Exception e) { // Spark's own exceptions are checked, though nothing declares them.
      IOException failure =
          new IOException(
              ("The data in %s is committed, so do not repeat the write. But its _metadata could not"
                      + " be refreshed: mend the cause and call PqStream.writeSidecar. The cause: %s")
                  .formatted(output, e.getMessage()),
              e);
      if (hasStagedFiles(job)) {
        LOG.error(failure.getMessage(), e);
        // Shells and notebooks show this stream even where the log is off, or goes to a file.
        scala.Console.err().println("pqstream: " + failure.getMessage());
      } else {
        throw CatalogCatchUp.before(failure, spark, output);
      }
    }
  }

  /**
   * Tells whether Spark may have files left to move, to partitions that have locations of their
   * own. It would delete them if the commit failed now.
   */
  private boolean hasStagedFiles(JobContext job) {
    try {
      return output
              .getFileSystem(job.getConfiguration())
              .listStatus(output, path -> path.getName().startsWith(STAGING_PREFIX))
              .length
          > 0;
    } catch (IOException cannotTell) {
      return true;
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
    // Spark aborts after a failed refresh too, and a committer may then undo what it committed.
    if (!committed) {
      wrapped.abortJob(job, state);
    }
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

  /**
   * Only a stream's own sink has a {@code _spark_metadata}: a {@code foreachBatch} write has not.
   */
  private static boolean isStreamingSink(SparkSession spark, Path output, Configuration job) {
    try {
      return spark.sparkContext().getLocalProperty("sql.streaming.queryId") != null
          && output.getFileSystem(job).exists(new Path(output, "_spark_metadata"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static IllegalArgumentException refusal(String situation) {
    return new IllegalArgumentException(
        "writeSidecar cannot be used with "
            + situation
            + ", where nothing tells pqstream that the files are in place. Leave it out, and call"
            + " PqStream.writeSidecar(spark, path) after the write.");
  }
}
