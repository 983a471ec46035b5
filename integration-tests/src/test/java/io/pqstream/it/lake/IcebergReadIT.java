package io.pqstream.it.lake;

import static io.pqstream.it.lake.IcebergSession.FELL_BACK;
import static io.pqstream.it.lake.IcebergSession.FLAT;
import static io.pqstream.it.lake.IcebergSession.NESTED;
import static io.pqstream.it.lake.IcebergSession.READ;
import static io.pqstream.it.lake.IcebergSession.newName;
import static io.pqstream.it.lake.IcebergSession.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads what Iceberg's own writer wrote, and compares with Iceberg's own reader. */
@Tag("lake")
class IcebergReadIT {
  private static final String SMALL_PARTS =
      """
      'write.parquet.row-group-size-bytes'='60000', 'write.parquet.page-row-limit'='100',
      'write.delete.mode'='merge-on-read', 'write.update.mode'='merge-on-read'
      """;

  private static final String NESTED_SUMS =
      "select pair.b is null, sum(pair.a), count(pair), max(pair.b), sum(size(list)) from $t group by 1";

  /** Runs a query, and returns the plan that it ended with. */
  private static String plan(IcebergSession ice, String table, String query) {
    Dataset<Row> result = ice.spark().sql(query.replace("$t", table));
    result.collectAsList();
    return result.queryExecution().executedPlan().toString().split("== Initial Plan")[0];
  }

  @Test
  void nestedColumnsComeAsBatches() {
    IcebergSession.run(
        ice -> {
          String table = newName();
          String columns = "id, named_struct('k', int(id % 3)) key, " + NESTED;
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg partitioned by (key.k) as "
                          + rows(columns, 0, 300)));
          String filtered = "select key, deep from $t where length(pair.b) = 2";
          String twice =
              "with s as (select key.k, sum(pair.a) n from $t group by 1) select * from s a join s b using (n)";
          assertThat(plan(ice, table, NESTED_SUMS)).contains("ScanAggregate");
          assertThat(plan(ice, table, filtered)).contains("ScanFilter");
          ice.spark().conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
          assertThat(plan(ice, table, twice)).contains("ScanAggregate", "ReusedExchange");
          ice.readsAsStock(table, NESTED_SUMS, filtered, twice);

          String copy = newName();
          ice.sql(table, "create table " + copy + " using iceberg as select * from $t limit 0");
          assertThat(
                  ice.spark()
                      .sql("explain insert into " + copy + " select * from " + table)
                      .first()
                      .getString(0))
              .contains("ScanToWriter");
          ice.sql(table, "insert into " + copy + " select * from $t");
          List<String> all = ice.json("select * from " + table);
          assertThat(ice.json("select * from " + copy)).hasSize(300).isEqualTo(all);

          Dataset<Row> planned = ice.spark().table(table);
          assertThat(planned.queryExecution().executedPlan().toString()).contains("ColumnarToRow");
          ice.stock(
              () ->
                  assertThat(planned.collectAsList())
                      .isEqualTo(ice.spark().table(table).collectAsList()));

          ice.spark().conf().set("spark.sql.iceberg.vectorization.enabled", false);
          assertThat(plan(ice, table, NESTED_SUMS)).doesNotContain("ScanAggregate");
          ice.spark().conf().unset("spark.sql.iceberg.vectorization.enabled");
          ice.sql(
              table,
              "alter table $t set tblproperties ('write.format.default'='avro')",
              "insert into $t " + rows(columns, 300, 310));
          assertThat(plan(ice, table, NESTED_SUMS)).doesNotContain("ScanAggregate");
          ice.readsAsStock(table, NESTED_SUMS);
        });
  }

  @Test
  void aFileThatFallsBackAmongBatchesLosesItsDeletedRows(@TempDir Path folder) {
    IcebergSession.run(
        ice -> {
          String table = newName();
          String source = folder.resolve("plain").toString();
          ice.spark()
              .sql(rows("id, date '1970-01-04' n, " + NESTED, 0, 60))
              .write()
              .parquet(source);
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg tblproperties (%s) as %s"
                          .formatted(SMALL_PARTS, rows("id, 5 n, " + NESTED, 60, 120)),
                      "call ice.system.add_files('$t', '`parquet`.`" + source + "`')",
                      "delete from $t where id % 7 = 0"));
          ice.spark().conf().set("spark.pqstream.fallback", "auto");
          String sums = NESTED_SUMS.replace("count(pair)", "sum(n)");
          assertThat(ice.count(() -> assertThat(plan(ice, table, sums)).contains("ScanAggregate")))
              .containsEntry(FELL_BACK, 1L)
              .containsEntry(IcebergSession.READ, 1L);
          ice.readsAsStock(
              table, sums, "select *, _pos, _file, _partition from $t where id % 5 > 0");
        });
  }

  @Test
  void shreddedVariantsStream() {
    assumeFalse(LakeSpark.shared().call(SparkSession::version).startsWith("3."));
    IcebergSession.run(
        ice -> {
          String table = newName();
          String document =
              "id, parse_json(concat('{\"n\":', if(id % 9 = 0, 'null', string(id)), ',\"l\":[1.5,\"x\"],\"k', id % 50, '\":{}}')) v";
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg tblproperties ('format-version'='3', 'write.parquet.shred-variants'='true') as "
                          + rows(document, 0, 300)));
          String file =
              ice.spark().sql("select file_path from " + table + ".files").first().getString(0);
          assertThat(
                  ice.spark()
                      .read()
                      .format("pqstream")
                      .schema("v struct<typed_value struct<n struct<value binary>>>")
                      .load(file)
                      .where("v.typed_value.n.value is not null")
                      .count())
              .isPositive();
          ice.readsAsStock(
              table,
              "select id, to_json(v) from $t",
              "select id from $t where variant_get(v, '$.n', 'int') < 20");
          assertThat(ice.count(() -> ice.json("select v from " + table)))
              .doesNotContainKey(IcebergSession.FELL_BACK);
        });
  }

  /** A query with a nested column and {@code _deleted} gets rows, and the others get batches. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletedRowsStayDeleted(int formatVersion) {
    IcebergSession.run(
        ice -> {
          String table = newName();
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg partitioned by (part) tblproperties ('format-version'='%s', %s) as %s"
                          .formatted(
                              formatVersion, SMALL_PARTS, rows(FLAT + "," + NESTED, 0, 3000)),
                      "delete from $t where id % 10 = 0 or id between 1200 and 1500",
                      "update $t set word = 'new' where id % 100 = 7"));
          String metadata = "_pos, _file, _spec_id, _partition, _deleted";
          String lineage = formatVersion == 3 ? ", _row_id, _last_updated_sequence_number" : "";
          for (String columns : new String[] {"id, word", "id, word, list"}) {
            ice.readsAsStock(
                table,
                "select " + columns + ", " + metadata + lineage + " from $t",
                // The first leaves gaps by page indexes, and the second by single rows.
                "select " + columns + " from $t where id < 40 or id between 1480 and 1530",
                "select "
                    + columns
                    + lineage
                    + " from $t where id in (9, 10, 309, 600, 612, 1203, 2991)");
          }
          if (formatVersion == 2) {
            ice.readsAsStock(table, "select * from $t.position_deletes");
          }
          ice.readsAsStock(table, "select * from $t", "select count(*) from $t where part = 1");
          assertThat(plan(ice, table, NESTED_SUMS)).contains("ScanAggregate");
          ice.readsAsStock(
              table, NESTED_SUMS, "select pair, deep, _pos, _partition" + lineage + " from $t");
        });
  }

  @Test
  void aDeletedRowIsNeverComputedOn() {
    IcebergSession.run(
        ice -> {
          String table = newName();
          String columns =
              """
              id, id % 10 divisor, if(id % 10 = 0, 'none', string(id % 7)) digit,
              if(id % 10 = 0, 9223372036854775807, nullif(id, 33)) n,
              cast(if(id % 10 = 0, 1e30, id) as decimal(34, 2)) wide, date_add('2020-01-01', int(id)) day
              """;
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg tblproperties (%s) as %s"
                          .formatted(SMALL_PARTS, rows(columns, 0, 3000)),
                      "delete from $t where divisor = 0 or id > 2950"));
          ice.spark().conf().set("spark.sql.ansi.enabled", true);
          String sums =
              "select int(digit), count(*), count(n), sum(n + 1), sum(id div divisor), sum(wide), max(digit) from $t group by 1";
          String filtered =
              "select id, n, digit, year(day) from $t where id div divisor > int(digit)";
          assertThat(plan(ice, table, sums)).contains("ScanAggregate");
          assertThat(plan(ice, table, filtered)).contains("ScanFilter");
          ice.readsAsStock(
              table,
              sums,
              filtered,
              "select count(*), sum(n), max(wide) from $t",
              // The limit is met before the row that fails.
              "select id from $t where id div divisor + 1 div (id - 95) > 0 limit 30");
        });
  }

  @Test
  void filtersKeepEveryRowThatSparkWants() {
    IcebergSession.run(
        ice -> {
          String table = newName();
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg tblproperties (%s) as %s"
                          .formatted(SMALL_PARTS, rows(FLAT + "," + NESTED, 0, 1000))));
          // With large rows, or few that pass, the reader drops every row that it takes to fail.
          ice.spark().conf().set("spark.pqstream.batchSize", "7");
          for (String filter :
              new String[] {
                "not nothing <=> 'a' and id < 9",
                "not small <=> 3 and not (small between -19 and 19 and small is not null)",
                "f > 900 or d = double('NaN')",
                "f = 0 and d != -3 and id < 30",
                "f = float('-0.0') and zero = 0 and id < 30",
                "d9 = 0.25 or d18 = -5000015 or d38 < -6000000000000000",
                "day < date '1503-01-01' or wall = timestamp_ntz '1970-01-01 00:01:40.0001'",
                "instant between timestamp '1494-09-10 00:00:00' and timestamp '1494-09-20 00:00:00'",
                "text like '2%' and word not in ('k1', 'k2') and word not like 'k3%'",
                "bytes < x'80' or (pair.b is null and pair.a > 990) or (flag and id < 5)"
              }) {
            ice.readsAsStock(table, "select id, bytes from $t where " + filter);
          }
        });
  }

  @Test
  void equalityDeletesApplyToColumnsThatAreNotSelected() {
    IcebergSession.run(
        ice -> {
          String name = newName();
          ice.stock(
              () ->
                  ice.sql(
                      name,
                      "create table $t using iceberg tblproperties (%s) as %s"
                          .formatted(SMALL_PARTS, rows(FLAT + "," + NESTED, 0, 500)),
                      "delete from $t where id % 9 = 0"));
          deleteWhere(ice.table(name), "word", "k1");
          deleteWhere(ice.table(name), "small", 2);
          ice.sql(name, "refresh table $t");
          assertThat(ice.json("select id from " + name + " where id < 4 or id = 22"))
              .containsExactly("{\"id\":2}", "{\"id\":3}");
          ice.readsAsStock(
              name,
              "select id from $t",
              "select id, deep from $t where id > 450",
              "select id, _deleted from $t",
              "select id, pair, wall, d38, _deleted from $t",
              NESTED_SUMS);
        });
  }

  private static void deleteWhere(Table table, String column, Object value) throws Exception {
    Schema key = table.schema().select(column);
    String path = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    EqualityDeleteWriter<Record> writer =
        FormatModelRegistry.equalityDeleteWriteBuilder(
                FileFormat.PARQUET,
                Record.class,
                EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(path)))
            .schema(key)
            .spec(table.spec())
            .equalityFieldIds(key.findField(column).fieldId())
            .build();
    try (writer) {
      writer.write(GenericRecord.create(key).copy(column, value));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  @Test
  void oldFilesFollowTheSchemaAsItChanges() {
    IcebergSession.run(
        ice -> {
          String name = newName();
          ice.stock(
              () ->
                  ice.sql(
                      name,
                      "create table $t using iceberg tblproperties ('format-version'='3') as "
                          + rows(
                              "id, int(id) i, float(id / 3) f, cast(id as decimal(9, 2)) n, 'a' word, "
                                  + NESTED,
                              0,
                              60)));
          long first = ice.table(name).currentSnapshot().snapshotId();
          ice.sql(
              name,
              "alter table $t alter i type bigint",
              "alter table $t alter f type double",
              "alter table $t alter n type decimal(30, 2)",
              "alter table $t alter pair.a type bigint",
              "alter table $t rename column pair.b to renamed",
              "alter table $t rename column word to old",
              "alter table $t add columns (word string, pair.added int, deep.value.element.z int)",
              "alter table $t drop column deep.value.element.x");
          ice.table(name)
              .updateSchema()
              .addColumn("given", Types.StringType.get(), Expressions.lit("default"))
              .addRequiredColumn("needed", Types.IntegerType.get(), Expressions.lit(7))
              .commit();
          ice.sql(name, "refresh table $t");
          ice.readsAsStock(
              name,
              "select * from $t",
              "select i, f, n, old, word, given, needed from $t where i > 5 and n < 40 and f > 2",
              "select id, pair.added from $t",
              "select id, pair.added from $t where pair is not null or id = 0",
              "select * from $t version as of " + first);
          // Iceberg 1.11 fails on a map of whose values the file has no requested field.
          assertThat(ice.json("select id, deep['1'][0].z z from " + name + " where id = 1"))
              .containsExactly("{\"id\":1}");
        });
  }

  @Test
  void filesWithoutIdsAreMatchedByTheMappingOrElseByPosition(@TempDir Path folder) {
    IcebergSession.run(
        ice -> {
          String table = newName();
          String source = folder.resolve("plain").toString();
          ice.spark().conf().set("spark.sql.parquet.writeLegacyFormat", "true");
          ice.spark()
              .sql(rows("id, string(id) word, timestamp_micros(id) instant, " + NESTED, 0, 40))
              .write()
              .parquet(source);
          ice.sql(
              table,
              "create table $t using iceberg as select * from parquet.`" + source + "` limit 0",
              "call ice.system.add_files('$t', '`parquet`.`" + source + "`')",
              "alter table $t rename column word to renamed",
              "alter table $t rename column pair.a to first",
              "alter table $t rename column deep.value.element.y to why",
              "alter table $t add column added int");
          ice.readsAsStock(table, "select * from $t", "select renamed from $t where id = 3");
          ice.sql(table, "alter table $t unset tblproperties ('schema.name-mapping.default')");
          ice.readsAsStock(table, "select id, renamed, instant, added from $t");
        });
  }

  @Test
  void changelogsAndStreamsAreRead(@TempDir Path checkpoints) {
    IcebergSession.run(
        ice -> {
          String table = newName();
          ice.stock(
              () ->
                  ice.sql(
                      table,
                      "create table $t using iceberg as " + rows("id, " + NESTED, 0, 20),
                      "insert into $t " + rows("id, " + NESTED, 20, 40)));
          ice.readsAsStock(
              "a stream",
              () -> {
                String sink = "s" + UUID.randomUUID().toString().replace("-", "");
                ice.spark()
                    .readStream()
                    .table(table)
                    .writeStream()
                    .format("memory")
                    .queryName(sink)
                    .option("checkpointLocation", checkpoints.resolve(sink).toString())
                    .trigger(Trigger.AvailableNow())
                    .start()
                    .awaitTermination();
                return ice.json("select * from " + sink);
              });
          ice.stock(() -> ice.sql(table, "update $t set list = array(1L) where id = 5"));
          ice.readsAsStock(table, "select * from $t.changes");
        });
  }

  @Test
  void aFileThatIsStoredInAnUnknownWayGoesToIcebergOrIsRefused(@TempDir Path folder) {
    IcebergSession.run(
        ice -> {
          String table = newName();
          String source = folder.resolve("plain").toString();
          // Iceberg takes the bits of a date for an integer, and pqstream does not guess.
          ice.spark().sql("select date '1970-01-04' n, array(1) list").write().parquet(source);
          ice.sql(
              table,
              "create table $t (n int, list array<int>) using iceberg",
              "call ice.system.add_files('$t', '`parquet`.`" + source + "`')");
          String query = "select * from " + table;
          assertThatThrownBy(() -> ice.json(query))
              .hasStackTraceContaining("its column n is INT32 (DATE) and is read as int");
          for (String fallback : new String[] {"auto", "always"}) {
            ice.spark().conf().set("spark.pqstream.fallback", fallback);
            assertThat(
                    ice.count(
                        () ->
                            assertThat(ice.json(query)).containsExactly("{\"n\":3,\"list\":[1]}")))
                .containsEntry(FELL_BACK, 1L)
                .doesNotContainKey(READ);
          }
        });
    assertThat(LakeSpark.shared().log())
        .content()
        .containsPattern("Iceberg's own code, .* its column n is INT32");
  }
}
