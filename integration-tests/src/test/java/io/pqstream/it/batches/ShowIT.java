package io.pqstream.it.batches;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.Shown;
import io.pqstream.it.harness.SparkJvm;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("everySpark")
class ShowIT {
  private static final String BOUND = "spark.pqstream.boundBatches";

  /** Row n has values of about n characters or elements, so some end just where they are cut. */
  private static Dataset<Row> everyLength(SparkSession spark) {
    return spark
        .range(0, 130, 1, 1)
        .selectExpr("int(id) n")
        .selectExpr(
            "repeat('\uD83D\uDE00', n) wide",
            "repeat('\\n€', n) escaped",
            "concat(repeat('x', n), string(unhex('F0')), string(unhex(repeat('C2F09F', n)))) broken",
            "binary(repeat('€', n)) bytes",
            "if(n = 3, null, array_repeat('', n)) empties",
            "array_repeat(array(null, repeat('y', n)), n) nested",
            "map_from_arrays(sequence(0, n), array_repeat(null, n + 1)) entries",
            "struct(n, if(n = 2, null, struct(binary(repeat('z', n)), date'2020-01-01'))) fields");
  }

  private static void showsAsSpark(SparkSession spark, int truncate, boolean vertical) {
    Dataset<Row> rows = everyLength(spark);
    spark.conf().set(BOUND, false);
    String expected = Shown.text(rows, 200, truncate, vertical);
    spark.conf().set(BOUND, true);
    assertThat(Shown.text(rows, 200, truncate, vertical))
        .as("truncate %d", truncate)
        .isEqualTo(expected);
  }

  @Test
  void printsWhatSparkPrints() {
    SparkJvm.switched()
        .run(
            spark -> {
              for (int truncate : List.of(-1, 0, 1, 3, 4, 20, 21, 100, Integer.MAX_VALUE)) {
                showsAsSpark(spark, truncate, truncate % 2 == 1);
              }
              spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
              spark.conf().set("spark.sql.codegen.wholeStage", false);
              for (String style : List.of("UTF-8", "BASE64")) {
                spark.conf().set("spark.sql.binaryOutputStyle", style);
                showsAsSpark(spark, 20, false);
              }
            });
  }

  /** The rows that are shown take more than the heap, before they are text. */
  @Test
  void aTopHoldsNoWholeValue() {
    SparkJvm.switched()
        .run(
            spark -> {
              Dataset<Row> rows =
                  spark
                      .range(0, 64, 1, 1)
                      .selectExpr("id", "binary(repeat(repeat('x', 10000), 1000 + int(id))) bytes")
                      .selectExpr("id", "struct(bytes, 'a.jpg' path) image")
                      .orderBy(expr("length(image.bytes)").desc());
              assertThat(Shown.text(rows, 60, 12, false))
                  .contains("| 63|{[78 78 7...|", "|  4|{[78 78 7...|")
                  .doesNotContain("|  3|");
            });
  }

  @Test
  void fetchedValuesAreShortenedToo(@TempDir Path folder) {
    SparkJvm.switched()
        .run(
            spark -> {
              spark
                  .range(0, 20, 1, 1)
                  .selectExpr("id", "binary(repeat(repeat('x', 10000), 1000 + int(id))) bytes")
                  .write()
                  .parquet(folder + "/t");
              Dataset<Row> rows = spark.read().parquet(folder + "/t").orderBy(expr("id").desc());
              assertThat(Shown.text(rows, 18, 12, false)).contains("|  2|[78 78 78...|");
            });
  }
}
