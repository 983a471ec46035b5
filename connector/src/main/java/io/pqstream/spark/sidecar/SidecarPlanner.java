package io.pqstream.spark.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.sidecar.SidecarMode;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Answers the driver's questions from the sidecars of a scan's roots. */
public final class SidecarPlanner {
  private SidecarPlanner() {}

  public static SidecarPlanner open(
      Configuration configuration, List<Path> roots, SidecarMode mode, FetchOptions options) {
    return new SidecarPlanner();
  }

  public @Nullable Footer schemaFooter(List<FileVersion> listing) {
    return null;
  }

  public Plan plan(List<FileVersion> listing, Function<Footer, Predicate> filtersFor) {
    return new Plan();
  }

  /** What the sidecars rule out. */
  public static final class Plan {
    public boolean mayMatch(FileVersion file) {
      return true;
    }

    public boolean mayMatch(FileVersion file, ByteRange split) {
      return true;
    }

    public long filesPruned() {
      return 0;
    }

    public long rowGroupsPruned() {
      return 0;
    }
  }
}
