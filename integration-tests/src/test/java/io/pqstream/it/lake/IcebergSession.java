package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;

/** A session of the shared Spark, in which work runs with pqstream or with Iceberg's own code. */
record IcebergSession(SparkSession spark) {
  static final String READ = "pqstream Iceberg splits read";
  static final String WRITTEN = "pqstream Iceberg files written";
  static final String FELL_BACK = "pqstream Iceberg splits and files that fell back";
  static final String STREAMED = "pqstream Iceberg pages streamed";

  /** One column of each flat type, with nulls, NaN, both zeros, long texts and ancient dates. */
  static final String FLAT =
      """
      id, cast(id % 3 as int) part, if(id % 7 = 0, null, id % 2 = 0) flag,
      if(id % 5 = 0, null, cast(id % 40 - 20 as int)) small,
      element_at(array(float('NaN'), float('-0.0'), 0f, null, 1.5f, float(id)), int(id % 6) + 1) f,
      if(id % 97 = 1, double('NaN'), id / 8 - 3) d, if(id % 2 = 0, 0d, null) zero,
      cast(id / 4 - 9 as decimal(9, 2)) d9, cast(-id * 1000003 as decimal(18, 3)) d18,
      cast((id - 50) * 123456789012345 as decimal(38, 6)) d38,
      date_add(date '1500-01-01', int(id * 211)) day,
      timestamp_micros(id * 86400000001 - 15000000000000000) instant,
      cast(timestamp_micros(id * 1000001) as timestamp_ntz) wall,
      if(id % 11 = 0, null, concat(repeat('\uD83D\uDE00', int(id % 23)), id)) text,
      concat('k', id % 4) word, unhex(concat(repeat('ff', int(id % 90)), md5(string(id)))) bytes,
      cast(null as string) nothing
      """;

  static final String NESTED =
      """
      if(id % 4 = 0, null, named_struct('a', int(id), 'b', if(id % 3 = 0, null, string(id)))) pair,
      if(id % 9 = 0, null, slice(array(id, null, -id), 1, int(id % 4))) list,
      map(string(id % 5), array(named_struct('x', id / 2, 'y', string(id)))) deep
      """;

  /** A test's body, which runs in the other JVM. */
  @FunctionalInterface
  interface Scenario extends Serializable {
    void run(IcebergSession session) throws Exception;
  }

  /** Work whose counters are wanted. */
  @FunctionalInterface
  interface Work {
    void run() throws Exception;
  }

  static void run(Scenario scenario) {
    LakeSpark.shared().run(spark -> scenario.run(new IcebergSession(spark)));
  }

  static String newName() {
    return "ice.db.t" + UUID.randomUUID().toString().replace("-", "");
  }

  /** Returns a query for some rows in one partition, so that they make one file. */
  static String rows(String columns, int from, int to) {
    return "select %s from range(%s, %s, 1, 1)".formatted(columns, from, to);
  }

  /** Runs statements, in which {@code $t} stands for a table. */
  void sql(String table, String... statements) {
    for (String statement : statements) {
      spark.sql(statement.replace("$t", table)).collect();
    }
  }

  Table table(String name) throws Exception {
    return Spark3Util.loadIcebergTable(spark, name);
  }

  /** Returns the rows of a query as JSON, sorted. */
  List<String> json(String query) {
    String micros = "yyyy-MM-dd HH:mm:ss.SSSSSS";
    return spark
        .sql(query)
        .selectExpr(
            "to_json(struct(*), map('timestampFormat', '%s', 'timestampNTZFormat', '%s'))"
                .formatted(micros, micros))
        .as(Encoders.STRING())
        .collectAsList()
        .stream()
        .sorted()
        .toList();
  }

  /** Does some work with pqstream off, and checks that it took no part. */
  void stock(Work work) throws Exception {
    spark.conf().set("spark.pqstream.iceberg", "false");
    try {
      assertThat(count(work)).isEmpty();
    } finally {
      spark.conf().unset("spark.pqstream.iceberg");
    }
  }

  /** Checks that pqstream reads for each query, and finds some rows: those that Iceberg finds. */
  void readsAsStock(String table, String... queries) throws Exception {
    for (String template : queries) {
      String query = template.replace("$t", table);
      readsAsStock(query, () -> json(query));
    }
  }

  void readsAsStock(String description, Callable<List<String>> rows) throws Exception {
    List<List<String>> results = new ArrayList<>();
    assertThat(count(() -> results.add(rows.call()))).as(description).containsKey(READ);
    stock(() -> results.add(rows.call()));
    assertThat(results.get(0)).as(description).isNotEmpty().isEqualTo(results.get(1));
  }

  /** Returns the sums of pqstream's accumulators over some work, as a user's listener sees them. */
  Map<String, Long> count(Work work) throws Exception {
    Map<String, Long> sums = new ConcurrentHashMap<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            for (var values = end.taskInfo().accumulables().iterator(); values.hasNext(); ) {
              var value = values.next();
              if (value.name().isDefined() && value.name().get().startsWith("pqstream")) {
                sums.merge(value.name().get(), (Long) value.update().get(), Long::sum);
              }
            }
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      work.run();
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
    return sums;
  }
}
