package io.pqstream.spark.scan;

import io.pqstream.io.FileVersion;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.spark.sidecar.SidecarPlanner;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files that a sidecar rules out of a V1 scan. There Spark plans the tasks itself and does not
 * show the format its listing, so a folder that has a sidecar is listed once more, and tasks pass
 * over the files that are still the versions which were ruled out.
 */
public record PrunedFiles(@Nullable Broadcast<String[]> sortedKeys) implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(PrunedFiles.class);
  private static final PrunedFiles NONE = new PrunedFiles(null);

  /** Plans with the sidecar in the folder {@code path}, if that is one and has one. */
  public static PrunedFiles under(SparkSession spark, @Nullable String path, ReadSpec spec) {
    if (path == null || spec.filters().isEmpty() || spec.options().sidecar() == SidecarMode.NONE) {
      return NONE;
    }
    try {
      FileSystem fileSystem = new Path(path).getFileSystem(spec.hadoop());
      Path root = fileSystem.makeQualified(new Path(path));
      if (!fileSystem.exists(new Path(root, Sidecars.NAME))) {
        return NONE;
      }
      List<FileVersion> files = new ArrayList<>();
      list(fileSystem, root, files);
      SidecarPlanner.Plan plan = Sidecars.prune(spec, List.of(root), files);
      String[] keys =
          files.stream()
              .filter(file -> !plan.mayMatch(file))
              .map(PrunedFiles::key)
              .sorted()
              .toArray(String[]::new);
      return new PrunedFiles(
          JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(keys));
    } catch (IOException e) {
      LOG.warn("Reading {} without its sidecar: {}", path, e.toString());
      return NONE;
    }
  }

  private static void list(FileSystem fileSystem, Path folder, List<FileVersion> files)
      throws IOException {
    for (FileStatus status : fileSystem.listStatus(folder)) {
      String name = status.getPath().getName();
      if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
        continue;
      }
      if (status.isDirectory()) {
        list(fileSystem, status.getPath(), files);
      } else {
        files.add(FileVersion.of(status));
      }
    }
  }

  /** Tells whether this very version of the file is ruled out. */
  public boolean contains(FileVersion file) {
    return sortedKeys != null && Arrays.binarySearch(sortedKeys.value(), key(file)) >= 0;
  }

  private static String key(FileVersion file) {
    return file.length() + " " + file.modificationTime() + " " + file.path();
  }
}
