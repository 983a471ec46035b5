package io.pqstream.cli;

import io.pqstream.diagnose.Text;
import io.pqstream.spark.sidecar.SidecarJob;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "sidecar",
    description = {
      "Write or refresh the _metadata file of a folder.",
      "With it, queries leave out files and row groups without opening them."
    },
    footer = {"  pqstream sidecar /data/events", "  pqstream sidecar s3a://bucket/events"})
final class SidecarCommand extends Subcommand {
  @Parameters(paramLabel = "PATH", description = "A folder of Parquet files, partitioned or flat.")
  String path;

  @Mixin SparkSettings settings;

  @Override
  public Integer call() throws Exception {
    try (CommandSpark spark = settings.start(this)) {
      SidecarJob.Summary summary =
          Progress.during(err(), spark::tasksDone, () -> SidecarJob.write(spark.session(), path));
      out()
          .printf(
              "Wrote %s for %s in %s, reading %s%n",
              Text.printable(summary.path()),
              Text.count(summary.rowGroups(), "row group"),
              Text.count(summary.files(), "file"),
              Text.count(summary.footersRead(), "footer"));
    }
    return ExitCode.OK;
  }
}
