package io.pqstream.spark.write;

import io.pqstream.crypto.WriteKeys;
import io.pqstream.format.write.FileEncryption;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.write.FileLayout;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Carries what the driver resolved to a task, and opens that task's files. */
final class PreparedWrite extends OutputWriterFactory {
  private static final long serialVersionUID = 1L;

  private final String extension;
  private final StructType schema;
  private final FileLayout layout;
  private final boolean infersShredding;
  private final PqStreamOptions options;
  private final SparkValueRules.Settings valueSettings;
  private transient @Nullable TaskFiles files;

  PreparedWrite(
      String extension,
      StructType schema,
      FileLayout layout,
      boolean infersShredding,
      PqStreamOptions options,
      SparkValueRules.Settings valueSettings) {
    this.extension = extension;
    this.schema = schema;
    this.layout = layout;
    this.infersShredding = infersShredding;
    this.options = options;
    this.valueSettings = valueSettings;
  }

  @Override
  public String getFileExtension(TaskAttemptContext context) {
    return extension;
  }

  @Override
  public OutputWriter newInstance(String path, StructType stored, TaskAttemptContext context) {
    Configuration job = context.getConfiguration();
    WriteKeys keys = FileKeys.of(job, path, layout.template());
    boolean shreds =
        infersShredding
            && (keys == null
                || new FileEncryption(keys, layout.template().schema()).allowsShredding());
    return shreds ? files(job).sample(path, job, keys) : open(path, job, keys);
  }

  FileLayout layout() {
    return layout;
  }

  OpenFile open(String path, Configuration job, @Nullable WriteKeys keys) {
    return files(job).open(path, job, layout, keys);
  }

  private TaskFiles files(Configuration job) {
    if (files == null || !files.servesThisTask()) {
      files =
          TaskFiles.start(
              schema, layout, infersShredding, options, new SparkValueRules(valueSettings, job));
    }
    return files;
  }
}
