package io.pqstream.cli;

import io.pqstream.diagnose.DataFiles;
import io.pqstream.diagnose.FileReport;
import io.pqstream.diagnose.Inspector;
import io.pqstream.diagnose.Text;
import io.pqstream.io.FileVersion;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    description = {
      "Show page sizes, and why a file is hard to read.",
      "Reads only footers and page headers. Exits with 1 if a file is unreadable."
    },
    footer = {
      "  pqstream inspect /data/events/part-0.parquet",
      "  pqstream inspect --json 's3a://bucket/events/day=2026-01-*'"
    })
final class InspectCommand extends Subcommand {
  @Parameters(paramLabel = "PATH", description = "A file, a folder or a glob.")
  String path;

  @Option(names = "--json", description = "Print an object for each column of each file.")
  boolean json;

  @Mixin SparkSettings settings;

  @Override
  public Integer call() throws Exception {
    Configuration hadoop = settings.hadoop();
    List<FileVersion> files =
        Progress.during(err(), () -> "listing", () -> DataFiles.list(hadoop, path).files());
    Inspector inspector = new Inspector(hadoop);
    ReportPrinter printer = json ? new JsonReportPrinter(out()) : new TextReportPrinter(out());
    int exitCode = ExitCode.OK;
    for (int done = 0; done < files.size(); done++) {
      FileVersion file = files.get(done);
      String state = "reading the page headers of file " + (done + 1) + " of " + files.size();
      FileReport report = Progress.during(err(), () -> state, () -> inspector.inspect(file));
      printer.print(report);
      if (report.verdict() == FileReport.Verdict.UNREADABLE) {
        err().println("pqstream: " + Text.printable(String.valueOf(report.reason())));
        exitCode = ExitCode.SOFTWARE;
      }
    }
    printer.finish();
    return exitCode;
  }
}
