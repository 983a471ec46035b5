package io.pqstream.cli;

import io.pqstream.diagnose.Checkup;
import io.pqstream.diagnose.Doctor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Check that pqstream works on the driver and an executor.",
      "Exits with 1 if a check fails."
    },
    footer = {
      "  pqstream doctor",
      "  spark-submit --master yarn pqstream.jar doctor --scratch hdfs:///tmp"
    })
final class DoctorCommand extends Subcommand {
  @Option(
      names = "--scratch",
      paramLabel = "FOLDER",
      description = "Where all machines can write, for a round trip of a DataFrame on a cluster.")
  @Nullable String scratch;

  @Mixin SparkSettings settings;

  @Override
  public Integer call() throws Exception {
    try (CommandSpark spark = settings.start(this)) {
      Checkup checkup =
          Progress.during(err(), () -> "checking", () -> Doctor.examine(spark.session(), scratch));
      out().println(checkup);
      return checkup.failures() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }
}
