package io.pqstream.benchmarks.harness;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a program in a JVM like this one, but with a heap of its own. */
public final class Fork {
  private Fork() {}

  /** Runs it to its end, which must be a success. */
  public static void run(int heapMebibytes, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    int status = waitFor(command(heapMebibytes, main, arguments).inheritIO());
    if (status != 0) {
      throw new IllegalStateException(main.getSimpleName() + " ended with status " + status);
    }
  }

  /** Returns its exit status, and leaves what it prints in {@code log}. */
  public static int attempt(int heapMebibytes, Path log, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    return waitFor(
        command(heapMebibytes, main, arguments)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile()));
  }

  private static ProcessBuilder command(int heapMebibytes, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Of an option given twice, the later one counts.
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-Xms" + heapMebibytes + "m");
    command.add("-Xmx" + heapMebibytes + "m");
    command.add("-XX:+ExitOnOutOfMemoryError");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private static int waitFor(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.start();
    try {
      return process.waitFor();
    } finally {
      process.destroyForcibly();
    }
  }
}
