package io.pqstream.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** How a process ended, and what it printed. */
public record Outcome(int exitCode, String out, String err) {
  /** Runs a process to its end. */
  public static Outcome of(ProcessBuilder command) throws IOException, InterruptedException {
    Path directory = Project.newScratchDirectory("output");
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");
    Process process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    process.getOutputStream().close();
    if (!process.waitFor(SparkJvm.PATIENCE_MINUTES, TimeUnit.MINUTES)) {
      SparkJvm.kill(process);
      throw new AssertionError("The process hangs. Its output is in " + directory);
    }
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  /** Returns the standard output of a process that must have succeeded. */
  public String successfulOutput() {
    if (exitCode != 0) {
      throw new AssertionError("Exit code " + exitCode + "\n" + out + err);
    }
    return out;
  }
}
