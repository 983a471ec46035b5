package io.pqstream.spark.task;

import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileVersion;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Spark lists the output of a stream from that stream's log. Files that were restored from a backup
 * no longer have the times in the log, and listing them again cannot mend that.
 */
public final class StreamLog {
  private StreamLog() {}

  /** Tells whether {@code failure} is a change in a file that was listed from such a log. */
  public static boolean explains(Exception failure, Configuration hadoop, FileVersion file) {
    Throwable cause = failure;
    while (cause != null && !(cause instanceof FileChangedException)) {
      cause = cause.getCause();
    }
    if (cause == null) {
      return false;
    }
    Path folder = abovePartitions(file.hadoopPath().getParent());
    try {
      return folder.getFileSystem(hadoop).exists(new Path(folder, "_spark_metadata"));
    } catch (IOException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  /** Returns a version that is checked by its length alone. */
  public static FileVersion withoutTime(FileVersion file) {
    return new FileVersion(file.path(), file.length(), 0, null);
  }

  /** Returns the folder itself, or if it is a partition then the folder of its dataset. */
  public static Path abovePartitions(Path folder) {
    Path above = folder;
    while (above.getName().contains("=")) {
      above = above.getParent();
    }
    return above;
  }
}
