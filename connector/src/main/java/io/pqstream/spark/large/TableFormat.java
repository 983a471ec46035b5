package io.pqstream.spark.large;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A kind of table whose scans pqstream takes over only after the plan is optimized. */
@FunctionalInterface
public interface TableFormat {
  /**
   * Returns some columns, field for field, as a relation's files hold them. Returns null unless
   * pqstream serves the relation, and its {@code inputFiles} are cheap to ask for.
   */
  @Nullable StructType inFiles(SparkSession spark, HadoopFsRelation relation, StructType columns);
}
