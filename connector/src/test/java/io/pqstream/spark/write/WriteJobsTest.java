package io.pqstream.spark.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.testing.SharedSpark;
import io.pqstream.write.WrittenFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.hadoop.ParquetOutputCommitter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Every way to start a write, and the sidecar that may follow it. */
class WriteJobsTest extends WriteTestBase {
  private static final AtomicInteger COMMITS = new AtomicInteger();

  /** Counts the jobs that it commits. */
  public static final class CountingCommitter extends ParquetOutputCommitter {
    public CountingCommitter(org.apache.hadoop.fs.Path output, TaskAttemptContext context)
        throws IOException {
      super(output, context);
    }

    @Override
    public void commitJob(JobContext job) throws IOException {
      super.commitJob(job);
      COMMITS.incrementAndGet();
    }
  }

  @Test
  void saveModes() {
    writer(rows(2, "id")).save(path());
    assertThatThrownBy(() -> writer(rows(9, "id")).save(path())).hasMessageContaining("exists");
    writer(rows(9, "id")).mode("ignore").save(path());
    writer(rows(3, "id")).mode("append").save(path());
    assertThat(readBack()).hasSize(5);
    writer(rows(0, "id")).mode("overwrite").save(path());
    assertThat(readBack()).isEmpty();
  }

  @Test
  void manyPartitionsOpenAtOnceWithALimitOnRows() throws IOException {
    Dataset<Row> rows = rows(6000, "id", "sha2(string(id), 512) text", "int(id % 20) part");
    SharedSpark.withSettings(
        Map.of("spark.sql.maxConcurrentOutputFileWriters", "30"),
        () ->
            writer(rows)
                .partitionBy("part")
                .option("maxRecordsPerFile", "200")
                .option("memoryBudget", "256k")
                .save(path()));

    assertThat(WrittenFile.listIn(folder())).hasSize(40);
    assertThat(spark.read().parquet(path()).orderBy("id").collectAsList())
        .isEqualTo(rows.collectAsList());
  }

  @Test
  void bucketedTablesAndInserts() throws IOException {
    try {
      writer(rows(20, "id")).bucketBy(2, "id").option("path", path()).saveAsTable("written");
      spark.sql("insert into written values (99)");

      assertThat(spark.sql("select * from written where id in (7, 99)").count()).isEqualTo(2);
      assertThat(WrittenFile.listIn(folder())).hasSize(3);
      for (Path file : WrittenFile.listIn(folder())) {
        assertThat(file.toString()).containsPattern("_0000[01]\\.");
        assertThat(isOurs(new WrittenFile(file))).isTrue();
      }
    } finally {
      spark.sql("drop table if exists written");
    }
  }

  @Test
  void streamsAreWrittenButCannotHaveASidecar() throws Exception {
    stream("false", path());
    assertThat(readBack()).hasSize(4);
    assertThat(isOurs(WrittenFile.onlyIn(folder()))).isTrue();

    assertThatThrownBy(() -> stream("true", scratch.resolve("refused").toString()))
        .hasMessageContainingAll("writeStream", "PqStream.writeSidecar");
  }

  @Test
  void theSidecarFollowsEachCommitOfTheConfiguredCommitter() throws IOException {
    COMMITS.set(0);
    SharedSpark.withSettings(
        Map.of("spark.sql.parquet.output.committer.class", CountingCommitter.class.getName()),
        () -> {
          for (int count : List.of(5, 7)) {
            writer(rows(count, "id", "id % 2 part"))
                .mode("append")
                .partitionBy("part")
                .option("writeSidecar", "true")
                .save(path());
          }
        });

    assertThat(COMMITS).hasValue(2);
    assertThat(new WrittenFile(folder().resolve("_metadata")).footer().getNum_rows()).isEqualTo(12);
    assertThat(readBack()).hasSize(12);
  }

  @Test
  void aSidecarThatCannotBeMadeLeavesTheDataCommittedAndSaysSo() throws IOException {
    writer(rows(1, "string(id) id")).save(path());
    Dataset<Row> cached = spark.read().schema("other int").parquet(path()).cache();
    assertThat(cached.count()).isOne();

    assertThatThrownBy(
            () -> writer(rows(1, "id")).mode("append").option("writeSidecar", "true").save(path()))
        .hasMessageContainingAll("is committed", "PqStream.writeSidecar", "part-");

    assertThat(WrittenFile.listIn(folder())).hasSize(2);
    assertThat(folder().resolve("_metadata")).doesNotExist();
    assertThat(cached.select("other").count()).isEqualTo(2);
    cached.unpersist();
  }

  @Test
  void aManagedTableGetsItsNewPartitionsThoughTheSidecarFails() throws Throwable {
    withTableOfMixedFiles(
        "",
        () -> {
          assertThatThrownBy(() -> spark.sql("insert into mixed values (1, 1)"))
              .hasMessageContaining("is committed");
          assertThat(spark.sql("select id from mixed where part = 1").count()).isOne();
        });
  }

  @Test
  void anExternalTableIsLeftForItsOwnerToRepair() throws Throwable {
    withTableOfMixedFiles(
        "location '" + path() + "'",
        () -> {
          assertThatThrownBy(() -> spark.sql("insert into mixed values (1, 1)"))
              .hasMessageContainingAll("is committed", "MSCK REPAIR TABLE");
          spark.sql("msck repair table mixed");
          assertThat(spark.sql("select id from mixed where part = 1").count()).isOne();
        });
  }

  @Test
  void aFailedSidecarLosesNoRowOfAPartitionThatLivesElsewhere() throws Throwable {
    withTableOfMixedFiles(
        "",
        () -> {
          spark.sql("alter table mixed add partition (part = 2) location '" + path() + "'");
          ByteArrayOutputStream console = new ByteArrayOutputStream();

          scala.Console.withErr(
              console, () -> spark.sql("insert into mixed values (1, 1), (2, 2)"));

          assertThat(console.toString(StandardCharsets.UTF_8)).contains("is committed");
          assertThat(spark.sql("select id from mixed where part > 0").count()).isEqualTo(2);
        });
  }

  /** Runs a test on a table that can have no sidecar, because a file has another schema. */
  private void withTableOfMixedFiles(String location, Executable test) throws Throwable {
    spark.sql(
        "create table mixed (id int, part int) using pqstream options (writeSidecar true) partitioned by (part) "
            + location);
    try {
      String root =
          spark.sql("describe extended mixed").where("col_name = 'Location'").head().getString(1);
      rows(1, "'text' other").write().parquet(root + "/part=0");
      test.execute();
    } finally {
      spark.sql("drop table mixed");
    }
  }

  @Test
  void dynamicOverwriteWorksButCannotHaveASidecar() {
    writer(rows(4, "id", "id % 2 part")).partitionBy("part").save(path());
    var dynamic =
        writer(rows(1, "id", "id part"))
            .mode("overwrite")
            .partitionBy("part")
            .option("partitionOverwriteMode", "dynamic");
    dynamic.save(path());

    assertThatThrownBy(() -> dynamic.option("writeSidecar", "true").save(path()))
        .hasMessageContainingAll("dynamic partition overwrite", "PqStream.writeSidecar");
    assertThat(readBack()).hasSize(3);
  }

  private void stream(String writeSidecar, String to) throws Exception {
    Path source = scratch.resolve("source");
    if (!Files.exists(source)) {
      rows(4, "id").write().parquet(source.toString());
    }
    // Settings, since the signature of a stream writer's option() changes in Spark 4.
    SharedSpark.<Exception>withSettings(
        Map.of(
            "spark.pqstream.writeSidecar",
            writeSidecar,
            "spark.sql.streaming.checkpointLocation",
            to + "-checkpoint"),
        () ->
            spark
                .readStream()
                .schema("id bigint")
                .parquet(source.toString())
                .writeStream()
                .format("pqstream")
                .trigger(Trigger.AvailableNow())
                .start(to)
                .awaitTermination());
  }
}
