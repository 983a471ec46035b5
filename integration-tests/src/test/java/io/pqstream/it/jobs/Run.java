package io.pqstream.it.jobs;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * One run of a job, with the switch or without.
 *
 * @param plain reads back what the run writes
 * @param output a folder that does not exist yet, with a name that may serve for a table
 */
record Run(SparkSession spark, SparkSession plain, Source source, Path input, Path output) {
  /** A folder beside the tables, whose column {@code other} has all their keys and a few more. */
  static final String KEYS = "keys";

  Dataset<Row> keys() {
    return spark.read().parquet(input.resolveSibling(KEYS).toString());
  }

  Dataset<Row> table() {
    return source.read(spark, input, spark != plain);
  }
}
