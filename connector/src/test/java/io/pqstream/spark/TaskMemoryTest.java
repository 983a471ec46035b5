package io.pqstream.spark;

import static io.pqstream.testing.SharedSpark.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.memory.Workspace;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.task.RunningTask;
import io.pqstream.spark.task.TaskWorkspace;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.TaskCompletionListener;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tasks run in this JVM, so they can assert, and can report through static fields. */
@Tag("everySpark")
class TaskMemoryTest {
  private static final long MIB = 1 << 20;
  private static final Semaphore ENDED = new Semaphore(0);
  private static final AtomicLong HELD_AT_END = new AtomicLong();
  private static String events = "";

  private interface TaskBody extends Serializable {
    void run() throws IOException;
  }

  @BeforeAll
  static void write(@TempDir Path folder) {
    events = Queries.writeEvents(folder);
  }

  private static void inTask(TaskBody body) {
    JavaSparkContext.fromSparkContext(session().sparkContext())
        .parallelize(List.of(1), 1)
        .foreach(one -> body.run());
  }

  private static long held() {
    return TaskContext.get().taskMemoryManager().getMemoryConsumptionForThisTask();
  }

  private static PqStreamOptions budget(String size) {
    return PqStreamOptions.of(Map.of(), Map.of("memoryBudget", size));
  }

  @Test
  void reservesWhatIsUsefulUpToHalfOfTheTasksShare() {
    inTask(
        () -> {
          try (Workspace auto = TaskWorkspace.reserve(budget("auto"), 32 * MIB)) {
            assertThat(held()).isEqualTo(32 * MIB).isEqualTo(auto.budget().limit());
          }
          try (Workspace capped = TaskWorkspace.reserve(budget("1m"), 32 * MIB)) {
            assertThat(held()).isEqualTo(MIB).isEqualTo(capped.budget().limit());
          }
          // Left open: the session fails a task that ends with memory reserved.
          Workspace greedy = TaskWorkspace.reserve(budget("auto"), Long.MAX_VALUE);
          assertThat(greedy.budget().limit()).isEqualTo(RunningTask.memoryShare() / 2);
        });
  }

  /** A sorter that spills while its task is above its share gets nothing back, and fails. */
  @Test
  void aTasksReservationsTogetherLeaveAQuarterOfItsShare() {
    inTask(
        () -> {
          long share = RunningTask.memoryShare();
          for (int holder = 0; holder < 3; holder++) {
            TaskWorkspace.reserve(budget("auto"), Long.MAX_VALUE);
          }
          assertThat(held()).isBetween(share * 2 / 3, share * 3 / 4);
        });
  }

  @Test
  void givesWayOnlyToAnOperatorThatCannotHelpItselfOrWhenIdle() {
    inTask(
        () -> {
          AtomicBoolean idle = new AtomicBoolean();
          TaskWorkspace.reserve(budget("auto"), 32 * MIB, idle::get);
          Operator large = new Operator();
          Operator starving = new Operator();
          while (large.acquireMemory(MIB) == MIB) {
            assertThat(held() - large.getUsed()).isEqualTo(32 * MIB);
          }
          assertThat(held() - large.getUsed()).isEqualTo(32 * MIB);
          assertThat(starving.acquireMemory(4 * MIB)).isEqualTo(4 * MIB);
          idle.set(true);
          assertThat(large.acquireMemory(28 * MIB)).isEqualTo(28 * MIB);
          large.freeMemory(large.getUsed());
          starving.freeMemory(starving.getUsed());
        });
  }

  @Test
  void releasesTheReservationAtTheEndOfTheInput() {
    ForeachPartitionFunction<Row> reading =
        rows -> {
          assertThat(rows.hasNext()).isTrue();
          assertThat(held()).isEqualTo(32 * MIB);
          rows.forEachRemaining(row -> assertThat(held()).isEqualTo(32 * MIB));
          assertThat(held()).isZero();
        };
    Route.V2.reader().load(events).foreachPartition(reading);
  }

  @ParameterizedTest
  @EnumSource
  void leavesNothingAfterALimitAFailureOrAKill(Route route) throws Exception {
    Dataset<Row> all = route.reader().load(events).coalesce(1);
    assertLeavesNothing(() -> all.foreachPartition(afterOneRow(() -> {})));
    assertLeavesNothing(
        () ->
            assertThatThrownBy(
                    () ->
                        all.foreachPartition(
                            afterOneRow(
                                () -> {
                                  throw new IOException("the sink is full");
                                })))
                .hasMessageContaining("the sink is full"));
    ForeachPartitionFunction<Row> killed =
        rows -> {
          afterOneRow(() -> session().sparkContext().cancelAllJobs()).call(rows);
          while (!TaskContext.get().isInterrupted()) {
            Thread.onSpinWait();
          }
          rows.forEachRemaining(row -> {});
        };
    assertLeavesNothing(
        () ->
            assertThatThrownBy(() -> all.foreachPartition(killed)).hasMessageContaining("cancel"));
  }

  /** Listeners run last to first, so one added before the first row runs after the reader's. */
  private static ForeachPartitionFunction<Row> afterOneRow(TaskBody then) {
    return rows -> {
      TaskCompletionListener reporting =
          task -> {
            HELD_AT_END.set(held());
            ENDED.release();
          };
      TaskContext.get().addTaskCompletionListener(reporting);
      assertThat(rows.hasNext()).isTrue();
      assertThat(held()).isPositive();
      then.run();
    };
  }

  private static void assertLeavesNothing(Runnable job) throws Exception {
    job.run();
    assertThat(ENDED.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
    assertThat(HELD_AT_END).hasValue(0);
    assertThat(openFiles()).noneMatch(file -> file.startsWith(events));
  }

  /** Returns the files that this process has open, where the system shows them. */
  private static List<String> openFiles() throws IOException {
    List<String> files = new ArrayList<>();
    Path descriptors = Path.of("/proc/self/fd");
    if (Files.isDirectory(descriptors)) {
      try (Stream<Path> links = Files.list(descriptors)) {
        for (Path link : links.toList()) {
          files.add(link.toFile().getCanonicalPath());
        }
      }
    }
    return files;
  }

  /** An operator that cannot spill. */
  private static final class Operator extends MemoryConsumer {
    Operator() {
      super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    }

    @Override
    public long spill(long bytes, MemoryConsumer trigger) {
      return 0;
    }
  }
}
