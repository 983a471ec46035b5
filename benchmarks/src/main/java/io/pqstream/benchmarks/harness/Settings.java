package io.pqstream.benchmarks.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The options of {@code benchmarks/run}, which reach every JVM as system properties. */
public final class Settings {
  private Settings() {}

  /** Returns whether the data is tiny, so that a run proves only that the code works. */
  public static boolean smoke() {
    return Boolean.getBoolean("benchmarks.smoke");
  }

  /** Returns whether a suite is to stop once it has generated its data. */
  public static boolean prepareOnly() {
    return Boolean.getBoolean("benchmarks.prepare");
  }

  /** Returns whether JFR profiles are wanted, in {@link #profiles}. */
  public static boolean profiling() {
    return Boolean.getBoolean("benchmarks.jfr");
  }

  /** Returns the pqstream jar to measure against, in the place of Spark's reader. */
  public static Optional<Path> otherJar() {
    return Optional.ofNullable(System.getProperty("benchmarks.against")).map(Path::of);
  }

  public static int scale(int full, int smoke) {
    return smoke() ? smoke : full;
  }

  /** Returns how often to time each contender, where {@code usual} is the suite's choice. */
  public static int runs(int usual) {
    return Integer.getInteger("benchmarks.runs", scale(usual, 1));
  }

  /** Returns the folder of generated data. Each scale has its own. */
  public static Path data() {
    return dataRoot().resolve(smoke() ? "smoke" : "full");
  }

  public static Path profiles() {
    return dataRoot().resolve("profiles");
  }

  /**
   * Returns the cases that the command line names, or all where it names none.
   *
   * @throws IllegalArgumentException for a name that is not among {@code all}
   */
  public static List<String> cases(String[] arguments, List<String> all) {
    for (String name : arguments) {
      if (!all.contains(name)) {
        throw new IllegalArgumentException("No case is named " + name + ". There are: " + all);
      }
    }
    return arguments.length == 0 ? all : List.of(arguments);
  }

  static Path docs() {
    return Path.of(System.getProperty("benchmarks.docs", "docs"));
  }

  /** Returns whether this run's figures are fit for the docs. */
  static boolean publishes() {
    return !smoke() && !profiling() && !Boolean.getBoolean("benchmarks.dry");
  }

  private static Path dataRoot() {
    return Path.of(System.getProperty("benchmarks.data", "target/data")).toAbsolutePath();
  }
}
