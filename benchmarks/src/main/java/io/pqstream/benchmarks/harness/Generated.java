package io.pqstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The files and folders that are generated once and then kept. */
public final class Generated {
  /** Writes a file or a folder at a path where nothing is yet. */
  @FunctionalInterface
  public interface Generator {
    void write(Path path) throws IOException;
  }

  private Generated() {}

  /** Returns the data of this name. It gets the name only once whole, so a kill leaves no half. */
  public static Path once(String name, Generator generator) throws IOException {
    Path path = Files.createDirectories(Settings.data()).resolve(name);
    if (!Files.exists(path)) {
      System.out.println("Generating " + path);
      Path partial = path.resolveSibling("partial-" + name);
      delete(partial);
      generator.write(partial);
      Files.move(partial, path);
    }
    return path;
  }

  /** Returns the Parquet files in a folder, by name. */
  public static List<Path> parquetFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  /** Deletes a file or a folder, if it exists. */
  public static void delete(Path path) throws IOException {
    if (Files.exists(path)) {
      try (Stream<Path> files = Files.walk(path)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
