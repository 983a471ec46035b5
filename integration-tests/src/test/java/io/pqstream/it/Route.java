package io.pqstream.it;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The two ways in which Spark reaches the reader. Neither may fall back. */
enum Route {
  /** The DataSource V2 scan. */
  DATA_FRAME,
  /** The V1 file format, which catalog tables and streams use too. */
  SQL_PATH;

  Dataset<Row> read(SparkSession spark, Path path) {
    spark.conf().set("spark.pqstream.fallback", "never");
    return this == DATA_FRAME
        ? spark.read().format("pqstream").load(path.toString())
        : spark.sql("select * from pqstream.`" + path + "`");
  }
}
