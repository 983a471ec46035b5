package io.pqstream.it.lake;

import static io.pqstream.it.lake.IcebergSession.FLAT;
import static io.pqstream.it.lake.IcebergSession.NESTED;
import static io.pqstream.it.lake.IcebergSession.newName;
import static io.pqstream.it.lake.IcebergSession.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.BytesCopied;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes to Iceberg that take vectors or pages, beside the same writes by Iceberg's own code. */
@Tag("lake")
class IcebergCopyIT {
  private static final int VALUE = 1_200_000;

  /**
   * Twelve rows have 23 values, of which all but the one after the null have a page each. Iceberg
   * would store as required what a query shows to have no null.
   */
  private static final String LARGE =
      """
      id, int(id % 2) part, if(id = 5, null, repeat(concat('é', sha1(string(id)), id % 9, 'abcde'), 25000)) text,
      if(id < 0, null, named_struct(
        'bytes', nullif(binary(repeat(sha1(string(-id)), 30000)), X''), 'path', string(id))) image
      """;

  private static final int LONE_VALUES = 22;
  private static final String PLAIN = "'write.parquet.compression-codec'='uncompressed'";

  @ParameterizedTest
  @ValueSource(strings = {"", ", strategy => 'sort', sort_order => 'part, id desc'"})
  void copiesPagesInCompaction(String strategy) {
    IcebergSession.run(
        ice -> {
          String compact =
              "call ice.system.rewrite_data_files(table => '$t', options => map('rewrite-all', 'true')%s)"
                  .formatted(strategy);
          long copied =
              compare(ice, "tblproperties ('format-version'='3', " + PLAIN + ")", compact);
          // A task's first row is read, and shows whose writer it has.
          assertThat(copied / VALUE).isBetween(LONE_VALUES - 4L, LONE_VALUES - 2L);
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "| insert into $t select * from $t where id <> 5",
        "partitioned by (part) | insert into $t select id + 20, part, text, image from $t",
        "partitioned by (bucket(2, id)) | insert overwrite $t select * from $t order by id desc"
      })
  void copiesPagesInAppendsAndOverwrites(String partitions, String statement) {
    IcebergSession.run(
        ice -> {
          String clauses =
              (partitions == null ? "" : partitions) + " tblproperties (" + PLAIN + ")";
          assertThat(compare(ice, clauses, statement) / VALUE)
              .isBetween(LONE_VALUES - 5L, LONE_VALUES - 2L);
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'write.metadata.metrics.default'='full' | insert into $t select * from $t",
        "'write.delete.mode'='copy-on-write' | delete from $t where id % 4 = 1"
      })
  void wholeBoundsAndCopyOnWriteTakeValues(String property, String statement) {
    IcebergSession.run(
        ice ->
            assertThat(compare(ice, "tblproperties (" + property + ", " + PLAIN + ")", statement))
                .isZero());
  }

  @Test
  void theReferencesOfOnePartitionAreSplitAsItsValuesWouldBe() {
    IcebergSession.run(
        ice -> {
          String table = filled(ice, "partitioned by (part) tblproperties (" + PLAIN + ")");
          ice.spark().conf().set("spark.sql.iceberg.advisory-partition-size", 2 * VALUE);
          ice.sql(
              table,
              "alter table $t set tblproperties ('read.split.target-size'='8000000')",
              "insert into $t select id, 9, text, image from $t");
          assertThat(ice.spark().table(table + ".files").where("partition.part = 9").count())
              .isGreaterThan(1);
        });
  }

  @Test
  void vectorsGiveTheRowsAndMetricsThatRowsDo() {
    IcebergSession.run(
        ice -> {
          String source = newName();
          ice.sql(
              source,
              "create table $t using iceberg tblproperties ('write.delete.mode'='merge-on-read') as "
                  + rows(FLAT + "," + NESTED, 0, 700),
              "create table $t_flat using iceberg tblproperties ('write.delete.mode'='merge-on-read') as "
                  + rows(FLAT, 0, 700),
              "delete from $t_flat where id % 13 = 2");
          for (String input : List.of(source, source + "_flat")) {
            String create =
                """
                create table $t using iceberg partitioned by (part, truncate(1, word)) tblproperties (
                  'write.distribution-mode'='none', 'write.spark.fanout.enabled'='true')
                as select * from %s where id < 0
                """
                    .formatted(input);
            String insert = "insert into $t select * from " + input + " where id % 10 <> 7";
            String ours = newName();
            String theirs = newName();
            ice.sql(ours, create);
            var plan = ice.spark().sql(insert.replace("$t", ours)).queryExecution().executedPlan();
            assertThat(plan.toString()).contains("ScanToWriter");
            ice.stock(() -> ice.sql(theirs, create, insert));
            assertAlike(ice, ours, theirs, "*");
          }
        });
  }

  /** Runs a statement on two tables that pqstream has filled, and returns the bytes copied. */
  private static long compare(IcebergSession ice, String clauses, String statement)
      throws Exception {
    ice.spark().conf().set("spark.sql.shuffle.partitions", 1);
    String ours = filled(ice, clauses);
    String theirs = filled(ice, clauses);
    long copied = BytesCopied.by(ice.spark(), same -> ice.sql(ours, statement));
    ice.stock(() -> ice.sql(theirs, statement));
    assertAlike(ice, ours, theirs, "id, part, md5(text), md5(image.bytes), image.path");
    ice.sql(ours, "drop table $t purge");
    ice.sql(theirs, "drop table $t purge");
    return copied;
  }

  private static String filled(IcebergSession ice, String clauses) {
    String table = newName();
    ice.sql(
        table,
        "create table $t (id bigint, part int, text string, image struct<bytes: binary, path: string>) using iceberg "
            + clauses,
        "insert into $t " + rows(LARGE, 0, 4),
        "insert into $t " + rows(LARGE, 4, 12));
    return table;
  }

  private static void assertAlike(IcebergSession ice, String ours, String theirs, String columns)
      throws Exception {
    String query = "select " + columns + " from ";
    ice.stock(
        () -> assertThat(ice.json(query + ours)).isNotEmpty().isEqualTo(ice.json(query + theirs)));
    assertThat(metrics(ice, ours)).containsExactlyInAnyOrderElementsOf(metrics(ice, theirs));
  }

  /** Whole bounds are compared by their hashes, which a failure can print. */
  private static List<List<Object>> metrics(IcebergSession ice, String table) throws Exception {
    List<List<Object>> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        ice.table(table).newScan().includeColumnStats().planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile file = task.file();
        files.add(
            List.of(
                file.recordCount(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts() == null ? Map.of() : file.nanValueCounts(),
                hashes(file.lowerBounds()),
                hashes(file.upperBounds())));
      }
    }
    return files;
  }

  private static List<String> hashes(Map<Integer, ?> bounds) {
    return bounds.keySet().stream()
        .sorted()
        .map(id -> id + ": " + bounds.get(id).hashCode())
        .toList();
  }
}
