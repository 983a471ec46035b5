package io.pqstream.spark;

import static io.pqstream.testing.SharedSpark.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query that overwrites the files it reads is refused, unless it has read them by then. */
@Tag("everySpark")
class OverwriteTest {
  private String path = "";

  @BeforeEach
  void write(@TempDir Path folder) {
    path = folder.resolve("rows").toString();
    session()
        .range(0, 6, 1, 1)
        .selectExpr("id", "int(id % 2) p")
        .write()
        .partitionBy("p")
        .parquet(path);
  }

  private static Dataset<Row> load(String path) {
    return Route.V2.reader().load(path);
  }

  private static DataFrameWriter<Row> overwriting(Dataset<Row> rows) {
    return rows.write().mode("overwrite");
  }

  private void assertRefused(ThrowingCallable write) {
    assertThatThrownBy(write).hasMessageContainingAll("UNSUPPORTED_OVERWRITE", path);
    assertThat(load(path).count()).isEqualTo(6);
  }

  @Test
  void anInsertMayOverwriteOnlyOtherPartitions() {
    session()
        .sql(
            "create table overwritten (id bigint, p int) using parquet partitioned by (p) location"
                + " '"
                + path
                + "'");
    try {
      assertRefused(() -> overwriting(load(path).repartition(2)).insertInto("overwritten"));

      load(path + "/p=0").createOrReplaceTempView("even");
      session().sql("insert overwrite overwritten partition (p = 2) select id from even");
      assertThat(load(path).count()).isEqualTo(9);
    } finally {
      session().catalog().dropTempView("even");
      session().sql("drop table overwritten");
    }
  }

  @Test
  void aSaveThatWouldDeleteItsInputIsRefused() {
    assertRefused(() -> overwriting(load(path).where("id > 1")).partitionBy("p").parquet(path));
    assertRefused(() -> overwriting(load(path + "/p=1")).format("pqstream").save(path));
  }

  @Test
  void aSaveThatHasReadItsInputGoesAhead() {
    overwriting(load(path).where("id > 0"))
        .option("partitionOverwriteMode", "dynamic")
        .partitionBy("p")
        .parquet(path);
    overwriting(load(path).repartition(1)).parquet(path);
    overwriting(load(path)).parquet(path.substring(0, path.length() - 1));
    assertThat(load(path).count()).isEqualTo(5);
  }
}
