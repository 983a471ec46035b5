package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.seconds;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Races jobs on large values: with the switch off and on, and in DuckDB. */
public final class JobsSuite {
  private static final int VALUE_BYTES = Settings.scale(3_000_000, 100_000);

  private record Job(String title, String rows) {}

  private static final List<Job> JOBS =
      List.of(
          new Job("top ten", "select * from images order by score desc limit 10"),
          new Job(
              "join, 5% kept",
              "select /*+ merge(keys) */ images.* from images join (select id * 20 + 7 k from numbers) keys on id = k"),
          new Job(
              "best of each, 10% kept",
              "select * from (select *, row_number() over (partition by doc order by score desc) n from images) where n = 1"),
          new Job(
              "broadcast join, all kept",
              "select /*+ broadcast(keys) */ images.* from images join (select id k from numbers) keys on id = k"));

  /** A job that writes every row. {@code order} is empty, or SQL that both engines know. */
  private record Write(String title, String order, List<String> folders) {}

  private static final List<Write> WRITES =
      List.of(
          new Write("shuffle and write", "order by random()", List.of()),
          new Write("sort and write", "order by score", List.of()),
          new Write("partitioned write", "", List.of("doc")));

  private static final String EVERYDAY = "everyday-";

  private JobsSuite() {}

  public static void main(String[] arguments) throws Exception {
    try (SparkSession spark =
            LocalSpark.start(2, Map.of("spark.plugins", "io.pqstream.spark.PqStreamPlugin"));
        Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      spark.range(1000).createOrReplaceTempView("numbers");
      sql.execute("set threads = 2; create view numbers as select range id from range(1000)");
      for (String layout :
          Settings.cases(
              arguments, List.of("paged", "one-page", EVERYDAY + "paged", EVERYDAY + "one-page"))) {
        if (layout.startsWith(EVERYDAY)) {
          EverydayJobs.measure(spark, layout.substring(EVERYDAY.length()));
          continue;
        }
        Path folder = images(spark, layout);
        if (!Settings.prepareOnly()) {
          spark.read().parquet(folder.toString()).createOrReplaceTempView("images");
          sql.execute(
              "create or replace view images as from '"
                  + (folder + "/*.parquet").replace("'", "''")
                  + "'");
          for (Job job : JOBS) {
            race(job.title() + ", " + layout, ours -> run(spark, job, ours), () -> run(sql, job));
          }
          for (Write job : layout.equals("paged") ? WRITES : List.<Write>of()) {
            raceWrites(spark, sql, job, layout);
          }
        }
      }
    }
  }

  /** Only the writes are timed. What pqstream wrote last is checked afterwards. */
  private static void raceWrites(SparkSession spark, Statement sql, Write job, String layout)
      throws Exception {
    Path scratch = Settings.data().resolve("jobs-output");
    Generated.delete(scratch);
    Files.createDirectories(scratch);
    String rows = "select * from images " + job.order();
    String folders =
        job.folders().isEmpty() ? "" : ", partition_by (" + String.join(", ", job.folders()) + ")";
    String target = scratch.resolve("duckdb").toString().replace("'", "''");
    race(
        job.title() + ", " + layout,
        ours -> {
          spark.conf().set("spark.pqstream.replaceParquet", ours);
          spark
              .sql(rows)
              .write()
              .mode("overwrite")
              .partitionBy(job.folders().toArray(String[]::new))
              .parquet(scratch.resolve("switch-" + ours).toString());
          return "written";
        },
        () ->
            sql.execute(
                "copy (%s) to '%s' (format parquet, overwrite%s)"
                    .formatted(rows, target, folders)));
    String[] check = {"count(*)", "sum(crc32(payload) * (id + doc))"};
    Row expected = spark.table("images").selectExpr(check).first();
    Row written =
        spark.read().parquet(scratch.resolve("switch-true").toString()).selectExpr(check).first();
    if (!written.equals(expected)) {
      throw new IllegalStateException(
          job.title() + " wrote " + written + " instead of " + expected);
    }
    Generated.delete(scratch);
  }

  /** Takes the work in Spark, by whether the switch is on, and that in DuckDB. */
  private static void race(String name, Function<Boolean, ?> inSpark, Callable<?> inDuckDb)
      throws Exception {
    Race race =
        new Race("jobs " + name)
            .add("parquet", () -> inSpark.apply(false))
            .add("pqstream", () -> inSpark.apply(true));
    List<Double> times = List.copyOf(race.run(3, 3).values());
    Map<String, Double> duck =
        new Race("jobs " + name + " outside Spark").add("DuckDB", inDuckDb).run(1, 3);
    ResultTable table =
        new ResultTable("jobs", "work", "Spark's reader", "pqstream", "speed-up", "DuckDB");
    table.add(
        name,
        seconds(times.get(0)),
        seconds(times.get(1)),
        ratio(times.get(0) / times.get(1)),
        seconds(duck.values().iterator().next()));
    table.publish();
  }

  private static Row run(SparkSession spark, Job job, boolean ours) {
    spark.conf().set("spark.pqstream.replaceParquet", ours);
    return spark.sql("select count(*), sum(crc32(payload)) from (" + job.rows() + ")").first();
  }

  private static String run(Statement sql, Job job) throws SQLException {
    try (ResultSet result =
        sql.executeQuery("select bit_xor(hash(payload)) from (" + job.rows() + ")")) {
      return result.next() ? result.getString(1) : "";
    }
  }

  static Path images(SparkSession spark, String layout) throws IOException {
    UDF1<Long, byte[]> noise =
        id -> {
          byte[] value = new byte[VALUE_BYTES];
          new Random(id).nextBytes(value);
          return value;
        };
    spark.udf().register("noise", noise, DataTypes.BinaryType);
    return Generated.once(
        "images-" + layout,
        path ->
            write(
                spark
                    .range(0, 400, 1, 4)
                    .selectExpr("id", "id % 40 doc", "id * 151 % 401 score", "noise(id) payload"),
                layout,
                path));
  }

  /** Writes a page for each value, or one dictionary page for each file as pyarrow does. */
  static void write(Dataset<Row> rows, String layout, Path path) {
    boolean paged = layout.equals("paged");
    rows.write()
        .option("replaceWrites", false)
        .option("parquet.enable.dictionary", !paged)
        .option("parquet.dictionary.page.size", 1 << 30)
        .option("parquet.block.size", 1 << 30)
        .option("parquet.page.size.row.check.min", paged ? 1 : 1000)
        .option("parquet.page.size.row.check.max", paged ? 1 : 1000)
        .parquet(path.toString());
  }
}
