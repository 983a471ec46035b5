package io.pqstream.spark.write;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's vectorized reader gets some legal V2 pages wrong, so the writer must avoid those. */
class SparkReadsVersion2Test extends WriteTestBase {
  private static final String[] VALUES = {
    "id",
    "int(id)",
    "smallint(id)",
    "date_from_unix_date(int(id))",
    "timestamp_micros(id)",
    "id % 3 = 0",
    "double(id)",
    "cast(id as decimal(9, 2))",
    "cast(id as decimal(30, 2))",
    "concat('user-', id)",
    "unhex(sha2(string(id), 256))",
    "array(id, id + 1)",
    "array(string(id), null)",
    "named_struct('a', id, 'b', string(id))"
  };

  /**
   * The pages of the key end at other rows than those of the values, so that a filter on it makes
   * Spark skip within pages, over values and over nulls.
   */
  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "zstd"})
  void everyTypeIsReadWholeAndThroughPageIndexes(String codec) throws IOException {
    List<String> columns =
        new ArrayList<>(List.of("concat(lpad(id, 5, '0'), repeat('-', 150)) key"));
    for (String value : VALUES) {
      columns.add(value + " c" + columns.size());
      columns.add("if(abs(hash(id)) % 4 = 0, " + value + ", null) c" + columns.size());
    }
    Dataset<Row> rows = rows(3000, columns.toArray(String[]::new));
    List<Row> expected = rows.collectAsList();

    write(
        rows,
        Map.of(
            "parquet.writer.version",
            "v2",
            "parquet.enable.dictionary",
            "false",
            "compression",
            codec,
            "pageSize",
            "1k"));

    assertThat(readBack()).isEqualTo(expected);
    List<Row> chosen = expected.stream().filter(row -> row.getLong(1) % 17 == 16).toList();
    Column anyChosen =
        chosen.stream().map(row -> col("key").equalTo(row.get(0))).reduce(Column::or).orElseThrow();
    assertThat(spark.read().parquet(path()).where(anyChosen).collectAsList()).isEqualTo(chosen);
  }
}
