package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Late fetches from a Delta table with deleted rows, beside Delta's own reader. */
@Tag("lake")
class DeltaLateFetchIT {
  @ParameterizedTest
  @ValueSource(strings = {"none", "name", "id"})
  void fetchesTheRowsThatDeltaReads(String mapping, @TempDir Path folder) {
    String table = "delta.`" + folder.resolve("a table") + "`";
    LakeSpark.shared()
        .run(
            spark -> {
              spark.sql(
                  """
                  create table %s using delta partitioned by (half)
                  tblproperties (delta.enableDeletionVectors = true, delta.columnMapping.mode = '%s')
                  as select id, int(id %% 2) half, binary(repeat(string(id), 50000)) blob,
                    repeat(string(-id), 50000) text from range(0, 40, 1, 1)
                  """
                      .formatted(table, mapping));
              spark.sql("delete from " + table + " where id % 5 = 4");
              if (!mapping.equals("none")) {
                for (String swap : List.of("blob to x", "text to blob", "x to text")) {
                  spark.sql("alter table " + table + " rename column " + swap);
                }
              }
              for (String query :
                  List.of(
                      "select id, md5(blob), md5(text) from (from %s select * order by id desc limit 7)",
                      "select /*+ merge(t) */ id, md5(blob) from %s t join range(10) using (id)")) {
                spark.conf().set("spark.pqstream.delta", false);
                List<Row> expected = spark.sql(query.formatted(table)).collectAsList();
                spark.conf().set("spark.pqstream.delta", true);
                Dataset<Row> rows = spark.sql(query.formatted(table));
                assertThat(rows.collectAsList()).containsExactlyInAnyOrderElementsOf(expected);
                assertThat(rows.queryExecution().executedPlan().toString()).contains("LateFetch");
              }
            });
  }
}
