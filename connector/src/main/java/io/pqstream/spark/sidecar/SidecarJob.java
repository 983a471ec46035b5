package io.pqstream.spark.sidecar;

import io.pqstream.io.FetchOptions;
import io.pqstream.io.open.FileSources;
import io.pqstream.sidecar.DatasetFolder;
import io.pqstream.sidecar.SidecarRefresh;
import io.pqstream.spark.conf.HadoopConfigurations;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Writes or refreshes the {@code _metadata} of a folder. Spark's tasks read the footers. */
public final class SidecarJob {
  /** What the sidecar at {@code path} covers, and how many footers had to be read for it. */
  public record Summary(String path, int files, long rowGroups, int footersRead) {}

  private SidecarJob() {}

  /**
   * Writes the sidecar of the folder {@code path}, with the session's Hadoop settings.
   *
   * @throws IOException if the folder has no data files, or their schemas differ
   */
  public static Summary write(SparkSession spark, String path) throws IOException {
    return write(spark, path, HadoopConfigurations.of(spark, Map.of()));
  }

  /** Like {@link #write(SparkSession, String)}, with the Hadoop settings of a job. */
  public static Summary write(SparkSession spark, String path, Configuration configuration)
      throws IOException {
    DatasetFolder folder = new DatasetFolder(new Path(path), configuration);
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    SidecarRefresh.Outcome outcome =
        new SidecarRefresh(
                folder,
                new FileSources(configuration, FetchOptions.DEFAULT),
                files -> new FooterWaves(context, configuration, files))
            .run();
    return new Summary(
        folder.sidecarPath().toString(),
        outcome.files(),
        outcome.rowGroups(),
        outcome.footersRead());
  }
}
