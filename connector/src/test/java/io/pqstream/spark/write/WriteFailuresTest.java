package io.pqstream.spark.write;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.testing.SharedSpark;
import io.pqstream.write.WrittenFile;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A write that goes wrong leaves nothing. Tasks here write straight to the destination, and their
 * committer cleans up nothing, so whatever is gone was removed by the writer.
 */
class WriteFailuresTest extends WriteTestBase {
  private static final int LAST_ROW = 3000;
  private static volatile CompletableFuture<Long> reservedAtEnd = new CompletableFuture<>();
  private static volatile long reservedMeanwhile;

  /** Does nothing. */
  public static final class DirectCommitter extends OutputCommitter {
    @Override
    public void setupJob(JobContext job) {}

    @Override
    public void setupTask(TaskAttemptContext task) {
      // Listeners run in reverse order, so this one runs after the writer's.
      TaskCompletionListener last = ended -> reservedAtEnd.complete(reserved(ended));
      TaskContext.get().addTaskCompletionListener(last);
    }

    @Override
    public boolean needsTaskCommit(TaskAttemptContext task) {
      return false;
    }

    @Override
    public void commitTask(TaskAttemptContext task) {}

    @Override
    public void abortTask(TaskAttemptContext task) {}
  }

  /** A local file system whose files cannot pass 100 kB. */
  public static final class FullDisk extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("full:///");
    }

    @Override
    public FSDataOutputStream create(Path path, boolean overwrite) throws IOException {
      OutputStream limited =
          new FilterOutputStream(super.create(path, overwrite)) {
            private int written;

            @Override
            public void write(int value) throws IOException {
              if (++written > 100_000) {
                throw new IOException("No space left on device");
              }
              super.write(value);
            }
          };
      return new FSDataOutputStream(limited, null);
    }
  }

  @BeforeEach
  void forgetTheLastTask() {
    reservedAtEnd = new CompletableFuture<>();
    reservedMeanwhile = 0;
  }

  @Test
  void aFailedQuery() throws Exception {
    DataFrameWriter<Row> writer =
        writerThatEndsWith(
            id -> {
              throw new IllegalStateException("a bad row");
            });
    assertThatThrownBy(() -> writer.save(path())).hasStackTraceContaining("a bad row");
    assertThat(reservedMeanwhile).isEqualTo(1 << 20);
    assertNothingLeft();
  }

  @Test
  void aKilledTask() throws Exception {
    DataFrameWriter<Row> writer =
        writerThatEndsWith(
            id -> {
              SharedSpark.session().sparkContext().cancelJobGroup("doomed");
              Thread.sleep(60_000);
              return id;
            });
    spark.sparkContext().setJobGroup("doomed", "a write", /* interruptOnCancel= */ true);
    try {
      assertThatThrownBy(() -> writer.save(path())).hasStackTraceContaining("cancelled");
    } finally {
      spark.sparkContext().clearJobGroup();
    }
    assertNothingLeft();
  }

  @Test
  void aFullDisk() throws Exception {
    DataFrameWriter<Row> writer =
        writerThatEndsWith(id -> id).option("fs.full.impl", FullDisk.class.getName());
    assertThatThrownBy(() -> writer.save("full://" + path())).hasStackTraceContaining("No space");
    assertNothingLeft();
  }

  /** Returns a write that has spilled by the time it calls {@code atLastRow}. */
  private DataFrameWriter<Row> writerThatEndsWith(UDF1<Long, Long> atLastRow) {
    UDF1<Long, Long> watched =
        id -> {
          reservedMeanwhile = reserved(TaskContext.get());
          return id == LAST_ROW ? atLastRow.call(id) : id;
        };
    Dataset<Row> rows =
        rows(LAST_ROW + 1, "id", "repeat(string(id), 200) text")
            .withColumn("id", udf(watched, DataTypes.LongType).apply(col("id")));
    return writer(rows)
        .option("spark.sql.parquet.output.committer.class", DirectCommitter.class.getName())
        .option("compression", "none")
        .option("memoryBudget", "1m");
  }

  private void assertNothingLeft() throws Exception {
    assertThat(reservedAtEnd.get(60, TimeUnit.SECONDS)).isZero();
    assertThat(WrittenFile.listIn(scratch)).isEmpty();
  }

  private static long reserved(TaskContext task) {
    return task.taskMemoryManager().getMemoryConsumptionForThisTask();
  }
}
