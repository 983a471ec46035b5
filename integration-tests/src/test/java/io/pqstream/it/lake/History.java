package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A table that goes through random changes. Every version is compared with the library's own
 * reader. The changes themselves read through pqstream, so each is also compared with a model.
 */
final class History {
  enum Library {
    DELTA,
    ICEBERG
  }

  private enum Change {
    APPEND,
    DELETE,
    UPDATE,
    MERGE,
    RENAME,
    WIDEN,
    COMPACT
  }

  private static final String OTHER_COLUMNS =
      "if(id % 7 = 0, null, repeat(md5(string(id)), if(id % 50 = 1, 3000, 1))) text,"
          + " if(id % 5 = 0, null, named_struct('a', id / 2d, 'b', sequence(0, id % 3))) doc,"
          + " map(string(id), date_add(date'2020-01-01', int(id))) days, int(id % 2) part";

  private final SparkSession spark;
  private final Library library;
  private final Random random;
  private final String table;
  private final List<String> log = new ArrayList<>();

  /** The amount of each id, now and in each version. */
  private final Map<Long, Long> amounts = new TreeMap<>();

  private final Map<Long, Map<Long, Long>> versions = new LinkedHashMap<>();
  private String amount = "amount";
  private long nextId;

  History(SparkSession spark, Library library, long seed) {
    this.spark = spark;
    this.library = library;
    this.random = new Random(seed * 1_000_003);
    this.table = (library == Library.DELTA ? "default" : "ice.db") + ".history" + System.nanoTime();
    log.add("-Dpqstream.seed=" + seed);
  }

  /** Applies every kind of change once, in a random order between two deletes. */
  void check() {
    List<Change> changes = new ArrayList<>(List.of(Change.values()));
    Collections.shuffle(changes, random);
    changes.addAll(0, List.of(Change.APPEND, Change.DELETE));
    changes.add(Change.DELETE);
    check(changes);
  }

  /** Applies only a delete and a merge. */
  void checkBriefly() {
    check(List.of(Change.APPEND, Change.DELETE, Change.MERGE));
  }

  private void check(List<Change> changes) {
    create();
    for (Change change : changes) {
      apply(change);
      versions.put(currentVersion(), Map.copyOf(amounts));
    }
    versions.forEach((version, model) -> compare(table + " version as of " + version, model));
    compare(table, amounts);
  }

  private void create() {
    String mode = pick("merge-on-read", "merge-on-read", "copy-on-write");
    String properties =
        library == Library.DELTA
            ? "'delta.enableDeletionVectors'='true', 'delta.enableTypeWidening'='true', 'delta.enableRowTracking'='%s', 'delta.columnMapping.mode'='%s'"
                .formatted(random.nextBoolean(), pick("name", "id"))
            : "'format-version'='%s', 'write.delete.mode'='merge-on-read', 'write.update.mode'='%s', 'write.merge.mode'='%s', 'write.parquet.page-row-limit'='40', 'write.parquet.row-group-size-bytes'='%s'"
                .formatted(pick("2", "3"), mode, mode, pick("20000", "100000000"));
    spark.conf().set("parquet.page.row.count.limit", 40);
    spark.conf().set("parquet.block.size", pick("20000", "100000000"));
    sql(
        "create table %s (id bigint, amount smallint, text string, doc struct<a:double,b:array<bigint>>, days map<string,date>, part int) using %s %s tblproperties (%s)"
            .formatted(table, library, pick("", "partitioned by (part)"), properties));
  }

  private void apply(Change change) {
    int step = 2 + random.nextInt(9);
    int rest = random.nextInt(step);
    long from = random.nextLong(nextId + 1);
    switch (change) {
      case APPEND -> {
        long end = nextId + 200 + random.nextInt(300);
        sql("insert into %s %s".formatted(table, rows(nextId, end, 1)));
        LongStream.range(nextId, end).forEach(id -> amounts.put(id, 1L));
        nextId = end;
      }
      case DELETE -> {
        sql(
            "delete from %s where id %% %d = %d or id between %d and %d"
                .formatted(table, step + 5, rest, from, from + 45));
        amounts.keySet().removeIf(id -> id % (step + 5) == rest || (id >= from && id <= from + 45));
      }
      case UPDATE -> {
        sql(
            "update %s set %s = %s + 10 where id %% %d = %d"
                .formatted(table, amount, amount, step, rest));
        amounts.replaceAll((id, value) -> id % step == rest ? value + 10 : value);
      }
      case MERGE -> {
        long end = nextId + 20;
        sql(
            "merge into %s t using (%s) s on t.id = s.id when matched and t.id %% 3 = 0 then delete when matched then update set * when not matched then insert *"
                .formatted(table, rows(from, end, 2)));
        LongStream.range(from, end)
            .forEach(
                id -> amounts.compute(id, (key, old) -> old != null && id % 3 == 0 ? null : 2L));
        nextId = end;
      }
      case RENAME -> {
        sql("alter table %s rename column amount to total".formatted(table));
        amount = "total";
      }
      case WIDEN ->
          sql(
              "alter table %s alter column %s type %s"
                  .formatted(table, amount, library == Library.DELTA ? "int" : "bigint"));
      case COMPACT ->
          sql(
              library == Library.DELTA
                  ? "optimize " + table
                  : "call ice.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))"
                      .formatted(table));
    }
  }

  private String rows(long from, long end, int value) {
    return "select id, smallint(%d) %s, %s from range(%d, %d, 1, 1)"
        .formatted(value, amount, OTHER_COLUMNS, from, end);
  }

  private long currentVersion() {
    return spark
        .sql(
            library == Library.DELTA
                ? "describe history " + table + " limit 1"
                : "select snapshot_id from " + table + ".refs")
        .collectAsList()
        .get(0)
        .getLong(0);
  }

  private void compare(String version, Map<Long, Long> model) {
    long from = random.nextLong(nextId);
    String filter =
        pick(
            "id between " + from + " and " + (from + 60),
            "text > 'c' and part = 1",
            "doc.a < " + from / 2 + " or text is null",
            "id % 4 = 1");
    spark.conf().set("spark.pqstream.memoryBudget", pick("64k", "1m", "auto"));
    spark.conf().set("spark.pqstream.batchSize", pick("7", "100", "4096"));
    List<Row> all = read("select * from " + version, true);
    Map<Long, Long> found = new TreeMap<>();
    all.forEach(row -> found.put(row.getLong(0), ((Number) row.get(1)).longValue()));
    assertThat(found).as("%s after %s", version, log).hasSameSizeAs(all).isEqualTo(model);
    // Without nested columns, Iceberg reads in batches.
    String filtered =
        "select " + pick("*", "id, text, part") + " from " + version + " where " + filter;
    assertThat(read(filtered, true))
        .as("%s after %s", filtered, log)
        .containsExactlyInAnyOrderElementsOf(read(filtered, false));
  }

  private List<Row> read(String query, boolean byPqstream) {
    spark.conf().set("spark.pqstream." + library, byPqstream);
    return spark.sql(query).collectAsList();
  }

  private void sql(String statement) {
    log.add(statement);
    spark.sql(statement).collectAsList();
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
