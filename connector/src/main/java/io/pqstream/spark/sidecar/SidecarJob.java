package io.pqstream.spark.sidecar;

import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Writes or refreshes the {@code _metadata} of a folder. */
public final class SidecarJob {
  /** What a sidecar covers, and how many footers had to be read for it. */
  public record Summary(String path, int files, long rowGroups, int footersRead) {}

  private SidecarJob() {}

  public static Summary write(SparkSession spark, String path) throws IOException {
    throw new UnsupportedOperationException();
  }
}
