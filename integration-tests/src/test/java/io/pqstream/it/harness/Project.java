package io.pqstream.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the checkout and what it built are. */
public final class Project {
  private Project() {}

  public static Path root() {
    return Path.of(System.getProperty("pqstream.root", "..")).toAbsolutePath().normalize();
  }

  /** Returns the shaded jar, as users get it. */
  public static Path jar() {
    return root().resolve("connector/target/pqstream.jar");
  }

  /** Creates a directory that outlives the run, so that a failure can be looked into. */
  public static Path newScratchDirectory(String prefix) {
    try {
      Path forks = Files.createDirectories(root().resolve("integration-tests/target/forks"));
      return Files.createTempDirectory(forks, prefix + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
