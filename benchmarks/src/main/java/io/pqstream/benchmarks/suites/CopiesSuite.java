package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.data.Lineitem;
import io.pqstream.benchmarks.data.Tables;
import io.pqstream.benchmarks.harness.DuckDb;
import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Races jobs that write most of what they read: with the switch off and on, and in DuckDB. */
public final class CopiesSuite {
  /** Returns a table's folder, after generating it if need be. */
  @FunctionalInterface
  private interface Table {
    Path folder(SparkSession spark) throws IOException;
  }

  /** The query reads the view {@code source}, and is the same in both dialects. */
  private record Job(String name, String title, Table table, String query, List<String> folders) {
    Job(String name, String title, Table table, String query) {
      this(name, title, table, query, List.of());
    }
  }

  private static final Table IMAGES = spark -> JobsSuite.images(spark, "paged");

  private static final List<Job> JOBS =
      List.of(
          new Job(
              "add",
              "add a column to lineitem",
              Lineitem::folder,
              "select *, l_orderkey % 100 as shard from source"),
          new Job(
              "partitioned",
              "the same in seven partitions, which it keeps",
              Lineitem::byYear,
              "select *, l_orderkey % 100 as shard from source",
              List.of("year")),
          new Job(
              "drop",
              "drop a scattered tenth of lineitem",
              Lineitem::folder,
              "select * from source where l_partkey % 10 <> 0"),
          new Job(
              "embeddings",
              "drop a third of the embeddings",
              Tables::embeddings,
              "select * from source where id % 3 <> 0"),
          new Job(
              "images",
              "drop a tenth of the 3 MB values",
              IMAGES,
              "select * from source where id % 10 <> 0"),
          new Job("sort", "sort the 3 MB values", IMAGES, "select * from source order by score"));

  private CopiesSuite() {}

  public static void main(String[] arguments) throws Exception {
    List<String> cases = Settings.cases(arguments, JOBS.stream().map(Job::name).toList());
    try (SparkSession spark =
            LocalSpark.start(1, Map.of("spark.plugins", "io.pqstream.spark.PqStreamPlugin"));
        DuckDb duck = new DuckDb()) {
      for (Job job : JOBS) {
        if (cases.contains(job.name())) {
          // The tables are Spark's own work.
          spark.conf().set("spark.pqstream.replaceParquet", false);
          Path source = job.table().folder(spark);
          if (!Settings.prepareOnly()) {
            race(spark, duck, job, source);
          }
        }
      }
    } finally {
      for (String output : List.of("parquet", "pqstream", "duckdb", "files")) {
        Generated.delete(WriterSuite.output(output));
      }
    }
  }

  private static void race(SparkSession spark, DuckDb duck, Job job, Path source) throws Exception {
    spark.read().parquet(source.toString()).createOrReplaceTempView("source");
    duck.execute(
        "create or replace view source as from " + DuckDb.literal(source + "/**/*.parquet"));
    Race race =
        new Race("copies " + job.name())
            .add("parquet", () -> write(spark, job, "parquet"))
            .add("pqstream", () -> write(spark, job, "pqstream"));
    List<Double> times = List.copyOf(race.run(1, 3).values());
    Generated.delete(WriterSuite.output("duckdb"));
    Race others =
        new Race("copies " + job.name() + " outside Spark")
            .add("DuckDB", () -> write(duck, job))
            .add("files", () -> copy(source));
    List<Double> beside = List.copyOf(others.run(1, 3).values());

    Row expected = digest(spark, "parquet");
    Row actual = digest(spark, "pqstream");
    if (!actual.equals(expected)) {
      throw new IllegalStateException("pqstream wrote " + actual + " instead of " + expected);
    }
    ResultTable table =
        new ResultTable(
            "copies",
            "job",
            "Spark",
            "with the switch",
            "speed-up",
            "DuckDB's `COPY`",
            "copying the files");
    table.add(
        job.title(),
        seconds(times.get(0)),
        seconds(times.get(1)),
        ratio(times.get(0) / times.get(1)),
        seconds(beside.get(0)),
        seconds(beside.get(1)));
    table.publish();
  }

  /** Tells whether there are files. Their number may differ, and their rows are compared later. */
  private static boolean write(SparkSession spark, Job job, String writer) throws IOException {
    spark.conf().set("spark.pqstream.replaceParquet", writer.equals("pqstream"));
    Path output = WriterSuite.output(writer);
    spark
        .sql(job.query())
        .write()
        .mode("overwrite")
        .partitionBy(job.folders().toArray(String[]::new))
        .parquet(output.toString());
    return !Generated.parquetFiles(output).isEmpty();
  }

  private static boolean write(DuckDb duck, Job job) throws IOException, SQLException {
    Path output = WriterSuite.output("duckdb");
    String folders =
        job.folders().isEmpty()
            ? ""
            : ", overwrite, partition_by (" + String.join(", ", job.folders()) + ")";
    duck.execute(
        "copy (%s) to %s (format parquet%s)"
            .formatted(job.query(), DuckDb.literal(output), folders));
    return Files.size(output) > 0;
  }

  private static boolean copy(Path source) throws IOException {
    Path output = Files.createDirectories(WriterSuite.output("files"));
    List<Path> files = Generated.parquetFiles(source);
    for (Path file : files) {
      Files.copy(
          file,
          output.resolve(files.indexOf(file) + ".parquet"),
          StandardCopyOption.REPLACE_EXISTING);
    }
    return !files.isEmpty();
  }

  /** Spark's own reader checks both outputs, a few rows at a time. */
  private static Row digest(SparkSession spark, String writer) {
    SparkSession plain = spark.newSession();
    plain.conf().set("spark.pqstream.replaceParquet", false);
    plain.conf().set("spark.sql.parquet.columnarReaderBatchSize", 16);
    return plain
        .read()
        .parquet(WriterSuite.output(writer).toString())
        .selectExpr("count(*)", "sum(hash(*))")
        .first();
  }
}
