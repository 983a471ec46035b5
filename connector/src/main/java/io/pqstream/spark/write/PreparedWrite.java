package io.pqstream.spark.write;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.write.FileLayout;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Carries what the driver resolved to a task, and opens that task's files. */
final class PreparedWrite implements WriterFactory.Opener {
  private static final long serialVersionUID = 1L;

  private final FileLayout layout;
  private final PqStreamOptions options;
  private final SparkValueRules.Settings valueSettings;
  private transient @Nullable TaskFiles files;

  PreparedWrite(
      FileLayout layout, PqStreamOptions options, SparkValueRules.Settings valueSettings) {
    this.layout = layout;
    this.options = options;
    this.valueSettings = valueSettings;
  }

  @Override
  public OpenFile open(String path, Configuration job) throws IOException {
    if (files == null || !files.servesThisTask()) {
      files = TaskFiles.start(layout, options, new SparkValueRules(valueSettings, job));
    }
    return files.open(path, job);
  }
}
