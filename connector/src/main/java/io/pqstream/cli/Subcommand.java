package io.pqstream.cli;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What all commands have: their two streams, and {@code --verbose}. They return an exit code. */
abstract class Subcommand implements Callable<Integer> {
  static final String VERBOSE = "--verbose";

  @Spec CommandSpec spec;

  @Option(names = VERBOSE, description = "Show Spark's log, and the stack trace of a failure.")
  boolean verbose;

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** Refuses the command line unless {@code holds}. */
  void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
