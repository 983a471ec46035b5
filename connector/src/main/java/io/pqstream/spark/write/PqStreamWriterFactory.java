package io.pqstream.spark.write;

import io.pqstream.spark.PqStreamOptions;
import io.pqstream.spark.compat.SparkValueRules;
import io.pqstream.spark.compat.Unchecked;
import io.pqstream.write.FileLayout;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Carries a prepared write to its tasks. Spark gives each task its own copy. */
final class PqStreamWriterFactory extends OutputWriterFactory {
  private static final long serialVersionUID = 1L;

  private final FileLayout layout;
  private final PqStreamOptions options;
  private final SparkValueRules.Settings valueSettings;
  private final String extension;
  private transient @Nullable TaskFiles files;

  PqStreamWriterFactory(
      FileLayout layout,
      PqStreamOptions options,
      SparkValueRules.Settings valueSettings,
      CompressionCodec usualCodec) {
    this.layout = layout;
    this.options = options;
    this.valueSettings = valueSettings;
    this.extension = CompressionCodecName.valueOf(usualCodec.name()).getExtension() + ".parquet";
  }

  @Override
  public String getFileExtension(TaskAttemptContext context) {
    return extension;
  }

  @Override
  public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
    Configuration configuration = context.getConfiguration();
    if (files == null || !files.servesThisTask()) {
      files = TaskFiles.start(layout, options, new SparkValueRules(valueSettings, configuration));
    }
    try {
      return files.open(path, configuration);
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
  }
}
