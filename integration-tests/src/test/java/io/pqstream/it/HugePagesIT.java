package io.pqstream.it;

import static org.apache.parquet.hadoop.metadata.CompressionCodecName.SNAPPY;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.UNCOMPRESSED;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.PqStream;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.SparkException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pages of 560 MB in a Spark of 512 MB, with no option set. */
class HugePagesIT {
  @ParameterizedTest
  @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"})
  void readsAPageLargerThanTheHeap(CompressionCodecName codec, @TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("page.parquet");
    assertDigest(file, HugeFiles.plainPage(file, codec));
  }

  @Test
  void readsADictionaryLargerThanTheHeapInOrder(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("dictionary.parquet");
    assertDigest(file, HugeFiles.dictionary(file, SNAPPY, row -> row));
  }

  @Test
  void readsADictionaryLargerThanTheHeapOutOfOrder(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("dictionary.parquet");
    assertDigest(file, HugeFiles.dictionary(file, ZSTD, HugeFiles::scattered));
  }

  @Test
  @Tag("ci")
  void sparksOwnReaderDiesOfSuchAPage(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("page.parquet");
    HugeFiles.plainPage(file, ZSTD);
    try (SparkJvm jvm = SparkJvm.start()) {
      assertThatThrownBy(() -> jvm.call(spark -> digest(spark.read().parquet(file.toString()))))
          .hasMessageContaining("OutOfMemoryError");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theFirstRowCostsOnlyTheFirstMegabytes(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("page.parquet");
    HugeFiles.plainPage(file, UNCOMPRESSED);
    SparkJvm.shared()
        .run(
            spark -> {
              for (Route route : Route.values()) {
                // Loading classes counts as reading too, so that goes first.
                firstLength(route, spark, file);
                long before = bytesReadByThisProcess();
                assertThat(firstLength(route, spark, file)).isEqualTo(HugeFiles.VALUE_BYTES);
                assertThat(bytesReadByThisProcess() - before).isBetween(4_000_000L, 64_000_000L);
              }
            });
  }

  @Test
  void aRowLargerThanTheHeapFailsOnlyItsQuery(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("one-value.parquet");
    HugeFiles.plainPage(file, ZSTD, 1, 560_000_000);
    SparkJvm.shared()
        .run(
            spark -> {
              // It is no corruption, so the file must not be skipped.
              spark.conf().set("spark.sql.files.ignoreCorruptFiles", "true");
              for (Route route : Route.values()) {
                assertThatThrownBy(() -> digest(route.read(spark, file)))
                    .isInstanceOf(SparkException.class)
                    .hasStackTraceContaining("one-value.parquet")
                    .hasStackTraceContaining("payload")
                    .hasStackTraceContaining("needs 5600000")
                    .hasStackTraceContaining("spark.executor.memory");
                assertThat(route.read(spark, file).select("id").head().getInt(0)).isZero();
              }
            });
  }

  @Test
  void writesMoreLargeValuesThanTheHeapHolds(@TempDir Path folder) {
    Path output = folder.resolve("written");
    SparkJvm.shared()
        .run(
            spark -> {
              UDF1<Long, byte[]> blob =
                  id -> {
                    byte[] value = new byte[6_000_000];
                    byte[] noise = new byte[100_000];
                    new Random(id).nextBytes(noise);
                    for (int at = 0; at < value.length; at += noise.length) {
                      System.arraycopy(noise, 0, value, at, noise.length);
                    }
                    return value;
                  };
              spark.udf().register("blob", blob, DataTypes.BinaryType);
              Dataset<Row> rows = spark.range(0, 100, 1, 1).selectExpr("id", "blob(id) payload");
              // Snappy does not look back far enough to compress these.
              rows.write().format("pqstream").option("compression", "snappy").save(output + "");

              assertThat(digest(Route.DATA_FRAME.read(spark, output))).isEqualTo(digest(rows));
              Dataset<Row> report = PqStream.inspect(spark, output.toString());
              Row largest = report.selectExpr("max(largest_page_bytes)", "max(file_bytes)").head();
              assertThat(largest.getLong(0)).isLessThan(7_100_000);
              assertThat(largest.getLong(1)).isGreaterThan(512L << 20);
            });
  }

  private static void assertDigest(Path file, long expected) {
    for (Route route : Route.values()) {
      long digest = SparkJvm.shared().call(spark -> digest(route.read(spark, file)));
      assertThat(digest).as(route.name()).isEqualTo(expected);
    }
  }

  private static long digest(Dataset<Row> rows) {
    return rows.selectExpr(HugeFiles.DIGEST).head().getLong(0);
  }

  private static int firstLength(Route route, SparkSession spark, Path file) {
    return route.read(spark, file).limit(1).collectAsList().get(0).<byte[]>getAs(1).length;
  }

  private static long bytesReadByThisProcess() throws IOException {
    return Long.parseLong(Files.readAllLines(Path.of("/proc/self/io")).get(0).split(" ")[1]);
  }
}
