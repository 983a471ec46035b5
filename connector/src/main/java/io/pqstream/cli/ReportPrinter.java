package io.pqstream.cli;

import io.pqstream.diagnose.FileReport;
import java.io.IOException;

/** Prints each report as it comes, so that a folder of any size takes the memory of one file. */
interface ReportPrinter {
  void print(FileReport report) throws IOException;

  void finish() throws IOException;
}
