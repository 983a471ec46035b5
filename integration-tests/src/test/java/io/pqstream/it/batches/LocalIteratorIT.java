package io.pqstream.it.batches;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("ci")
class LocalIteratorIT {
  private static final int LARGE = 6 << 20;

  /** Small values come first, and the large ones do not compress. */
  private static byte[] value(long id) {
    byte[] block = new byte[id % 1000 < 900 ? 10 : 128 << 10];
    new Random(id).nextBytes(block);
    byte[] value = Arrays.copyOf(block, block.length == 10 ? 10 : LARGE);
    for (int at = block.length; at < value.length; at += block.length) {
      System.arraycopy(block, 0, value, at, block.length);
    }
    return value;
  }

  private static Dataset<Row> rows(
      SparkSession spark, int first, int end, int partitions, UDF1<Long, byte[]> value) {
    return spark
        .range(first, end, 1, partitions)
        .withColumn("value", functions.udf(value, DataTypes.BinaryType).apply(functions.col("id")));
  }

  private static void expect(Iterator<Row> rows, int first, int end) {
    for (long id = first; id < end; id++) {
      Row row = rows.next();
      assertThat(row.getLong(0)).isEqualTo(id);
      assertThat(Arrays.equals(row.<byte[]>getAs(1), value(id))).as("row %d", id).isTrue();
    }
  }

  /** A spill file has no name once it is open, so only Linux shows it. */
  private static long openSpills() throws Exception {
    Path open = Path.of("/proc/self/fd");
    try (Stream<Path> files = Files.exists(open) ? Files.list(open) : Stream.empty()) {
      return files.filter(LocalIteratorIT::isSpill).count();
    }
  }

  private static boolean isSpill(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains("temp_local");
    } catch (IOException closed) {
      return false;
    }
  }

  @Test
  @Tag("everySpark")
  void aPartitionMayBeLargerThanTheHeap() {
    SparkJvm.switched()
        .run(
            spark -> {
              Dataset<Row> frame = rows(spark, 0, 1000, 1, LocalIteratorIT::value);
              assertThat(100L * LARGE).isGreaterThan(Runtime.getRuntime().maxMemory());
              Iterator<Row> rows = frame.toLocalIterator();
              expect(rows, 0, 950);
              System.gc();
              expect(rows, 950, 1000);
              assertThat(rows.hasNext()).isFalse();
              assertThat(openSpills()).isZero();
              assertThat(frame.rdd().getNumPartitions()).isOne();
            });
  }

  @Test
  void aPartitionIsComputedWhenItIsReachedAndLeavesNoFile() {
    SparkJvm.switched()
        .run(
            spark -> {
              failInTheSecondPartition(spark);
              for (int i = 0; i < 100 && openSpills() > 0; i++) {
                System.gc();
                Thread.sleep(100);
              }
              assertThat(openSpills()).isZero();
            });
  }

  private static void failInTheSecondPartition(SparkSession spark) {
    Iterator<Row> rows =
        rows(spark, 900, 910, 2, id -> valueUnless(id == 909, id)).toLocalIterator();
    expect(rows, 900, 905);
    assertThatThrownBy(rows::hasNext).hasStackTraceContaining("no value for 909");
  }

  private static byte[] valueUnless(boolean fails, long id) {
    if (fails) {
      throw new IllegalStateException("no value for " + id);
    }
    return value(id);
  }

  @Test
  void rowsComeOnceFromAnExecutorWhoseTasksRunAgain() {
    try (SparkJvm cluster =
        SparkJvm.start(
            "--master=local-cluster[1,1,512]",
            "--conf=spark.executor.memory=512m",
            "--conf=spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
            "--conf=spark.plugins=io.pqstream.spark.PqStreamPlugin",
            "--conf=spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "--conf=spark.io.encryption.enabled=true",
            "--conf=spark.driver.maxResultSize=10m")) {
      cluster.run(
          spark -> {
            UDF1<Long, byte[]> failsOnce =
                id -> valueUnless(id % 5 == 4 && TaskContext.get().attemptNumber() == 0, id);
            Iterator<Row> rows = rows(spark, 895, 910, 3, failsOnce).toLocalIterator();
            expect(rows, 895, 910);
            assertThat(rows.hasNext()).isFalse();
          });
    }
  }
}
