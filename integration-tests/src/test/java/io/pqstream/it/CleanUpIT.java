package io.pqstream.it;

import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However a task ends in the middle of a spilled dictionary, it holds nothing afterwards. */
@EnabledOnOs(OS.LINUX)
class CleanUpIT {
  private static final String FILE_NAME = "spills.parquet";

  /** From the task to the driver, which share the forked JVM. */
  private static final BlockingQueue<Holdings> SEEN = new LinkedBlockingQueue<>();

  @TempDir static Path folder;

  enum Ending {
    KILLED,
    FAILED,
    STOPPED_READING
  }

  private record Holdings(long reservedBytes, List<String> openFiles) {}

  @BeforeAll
  static void writeFile() throws IOException {
    HugeFiles.dictionary(folder.resolve(FILE_NAME), ZSTD, HugeFiles::scattered);
  }

  @ParameterizedTest
  @EnumSource
  void nothingRemains(Ending ending) {
    Path file = folder.resolve(FILE_NAME);
    String local = SparkJvm.shared().localDirectory().toString();
    for (Route route : Route.values()) {
      SparkJvm.shared()
          .run(
              spark -> {
                JavaRDD<Row> scan = route.read(spark, file).javaRDD().coalesce(1);
                // Listeners run last to first, and Spark frees what they leave. So a listener that
                // sees what the reader left has to be added before the scan starts.
                JavaFutureAction<Long> job =
                    JavaSparkContext.fromSparkContext(spark.sparkContext())
                        .parallelize(List.of(0), 1)
                        .mapPartitions(first -> reportOnCompletion(first, local))
                        .zipPartitions(scan, (first, rows) -> readAndEnd(rows, ending, local))
                        .countAsync();

                Holdings during = SEEN.poll(2, TimeUnit.MINUTES);
                assertThat(during.reservedBytes()).isPositive();
                assertThat(during.openFiles()).anyMatch(name -> name.startsWith(local + "/"));
                if (ending == Ending.KILLED) {
                  job.cancel(true);
                }
                assertThat(SEEN.poll(2, TimeUnit.MINUTES)).isEqualTo(new Holdings(0, List.of()));
                try (Stream<Path> left = Files.walk(Path.of(local))) {
                  assertThat(left).noneMatch(path -> path.toString().contains("temp_local"));
                }
              });
    }
  }

  private static <T> Iterator<T> reportOnCompletion(Iterator<T> rows, String local) {
    TaskCompletionListener report = task -> SEEN.add(holdings(task, local));
    TaskContext.get().addTaskCompletionListener(report);
    return rows;
  }

  private static Iterator<Row> readAndEnd(Iterator<Row> rows, Ending ending, String local)
      throws InterruptedException {
    // The dictionary spills at the third row, whose id is the first to go back.
    for (int row = 0; row < 3; row++) {
      rows.next();
    }
    TaskContext task = TaskContext.get();
    SEEN.add(holdings(task, local));
    if (ending == Ending.FAILED) {
      throw new IllegalStateException("This task fails on purpose");
    }
    if (ending == Ending.KILLED) {
      while (!task.isInterrupted()) {
        Thread.sleep(10);
      }
      rows.forEachRemaining(row -> {});
    }
    return List.<Row>of().iterator();
  }

  private static Holdings holdings(TaskContext task, String local) {
    List<String> open = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          String name = Files.readSymbolicLink(descriptor).toString();
          // Spark keeps the attached jars open in the same directory.
          if (name.endsWith(FILE_NAME)
              || (name.startsWith(local + "/") && !name.endsWith(".jar"))) {
            open.add(name);
          }
        } catch (NoSuchFileException e) {
          // It was closed since the listing.
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Holdings(task.taskMemoryManager().getMemoryConsumptionForThisTask(), open);
  }
}
