package io.pqstream.spark.task;

import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.PqStreamOptions.Fallback;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * All that the tasks of one scan need besides their splits, fixed on the driver.
 *
 * @param scanId tells this scan from every other
 * @param filters hints for skipping; Spark evaluates each of them on the rows as well
 * @param fallback Spark's own reader, or null where the options forbid it
 */
public record ReadSpec(
    UUID scanId,
    PqStreamOptions options,
    FileSemantics semantics,
    OutputLayout layout,
    List<Filter> filters,
    Broadcast<SerializableConfiguration> hadoopBroadcast,
    @Nullable SparkParquetReader fallback)
    implements Serializable {

  /** Captures the session's settings as they are now. */
  public static ReadSpec of(
      SparkSession spark,
      Map<String, String> options,
      Configuration hadoop,
      OutputLayout layout,
      List<Filter> filters) {
    PqStreamOptions resolved = PqStreamOptions.of(spark, options);
    List<Filter> pushed = resolved.filterPushdown() ? List.copyOf(filters) : List.of();
    return new ReadSpec(
        UUID.randomUUID(),
        resolved,
        FileSemantics.of(spark, options),
        layout,
        pushed,
        HadoopConfigurations.broadcast(spark, hadoop),
        resolved.fallback() == Fallback.NEVER
            ? null
            : SparkParquetReader.of(spark, options, hadoop, layout.fileSchema(), pushed));
  }

  public Configuration hadoop() {
    return hadoopBroadcast.value().value();
  }
}
