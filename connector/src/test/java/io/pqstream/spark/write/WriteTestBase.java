package io.pqstream.spark.write;

import io.pqstream.testing.SharedSpark;
import io.pqstream.write.WrittenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;

/** A session, and a folder to write to. */
abstract class WriteTestBase {
  final SparkSession spark = SharedSpark.session();

  @TempDir Path scratch;

  Path folder() {
    return scratch.resolve("out");
  }

  String path() {
    return folder().toString();
  }

  /** Returns one partition of rows, each made from its {@code id}. */
  Dataset<Row> rows(int count, String... expressions) {
    return spark.range(0, count, 1, 1).selectExpr(expressions);
  }

  static DataFrameWriter<Row> writer(Dataset<Row> rows) {
    return rows.write().format("pqstream");
  }

  /** Replaces the folder with one file, and returns it. */
  WrittenFile write(Dataset<Row> rows, Map<String, String> options) throws IOException {
    writer(rows).mode("overwrite").options(options).save(path());
    return WrittenFile.onlyIn(folder());
  }

  /** Returns the folder's rows, as Spark's own reader gives them. */
  List<Row> readBack() {
    return spark.read().parquet(path()).collectAsList();
  }

  static boolean isOurs(WrittenFile file) {
    return file.footer().getCreated_by().contains("pqstream");
  }

  boolean sparkIsAtLeast(String version) {
    return spark.version().compareTo(version) >= 0;
  }
}
