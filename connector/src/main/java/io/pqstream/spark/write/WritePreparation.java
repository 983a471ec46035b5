package io.pqstream.spark.write;

import java.util.Map;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Checks and configures a write on the driver, before its job starts. */
public final class WritePreparation {
  private WritePreparation() {}

  /** Configures {@code job} and returns what opens its files. */
  public static OutputWriterFactory prepare(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    throw new UnsupportedOperationException("pqstream cannot write yet");
  }
}
