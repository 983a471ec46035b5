package io.pqstream.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes through the packaged jar in a 512 MB Spark. */
class WritingIT {
  @TempDir Path folder;

  @Test
  void moreLargeValuesThanTheHeapHolds() throws IOException {
    String path = folder.resolve("large").toString();
    String sums = "struct(count(*), sum(crc32(payload) * (id + 1)))";
    SparkJvm.shared()
        .run(
            spark -> {
              // The small values come first, since they make Spark's writer stop checking sizes.
              String payload = "binary(repeat(md5(string(id)), if(id < 100, 1, 187500))) payload";
              Dataset<Row> rows = spark.range(0, 200, 1, 1).selectExpr("id", payload);
              rows.write().format("pqstream").option("compression", "none").save(path);

              assertThat(spark.read().format("pqstream").load(path).selectExpr(sums).first())
                  .isEqualTo(rows.selectExpr(sums).first());
            });
    try (Stream<Path> files = Files.walk(SparkJvm.shared().localDirectory())) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("temp_local"));
    }
  }

  @Test
  @Tag("everySpark")
  void sparkReadsBackPartitionedNestedRows() {
    String path = folder.resolve("nested").toString();
    SparkJvm.shared()
        .run(
            spark -> {
              Dataset<Row> rows =
                  spark
                      .range(0, 1000, 1, 2)
                      .selectExpr(
                          "id",
                          "array(named_struct('at', timestamp_seconds(id), 'n', id / 8)) events",
                          "map(string(id % 7), cast(id as decimal(20, 2))) prices",
                          "int(id % 3) part");
              rows.write()
                  .format("pqstream")
                  .partitionBy("part")
                  .option("compression.events", "gzip")
                  .option("writeSidecar", true)
                  .save(path);

              assertThat(spark.read().parquet(path).orderBy("id").collectAsList())
                  .isEqualTo(rows.collectAsList());
            });
    assertThat(Path.of(path, "_metadata")).isRegularFile();
  }
}
