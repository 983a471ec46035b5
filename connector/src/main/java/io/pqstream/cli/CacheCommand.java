package io.pqstream.cli;

import static io.pqstream.diagnose.Text.count;
import static io.pqstream.diagnose.Text.size;

import io.pqstream.io.cache.DiskCache;
import io.pqstream.spark.conf.Syntax;
import java.io.FileNotFoundException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "cache",
    description = {
      "Measure or empty a disk cache on this machine.",
      "Clearing deletes only what pqstream wrote, and is safe while queries run."
    },
    footer = {"  pqstream cache stats /mnt/cache", "  pqstream cache clear /mnt/cache"})
final class CacheCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "stats|clear", description = "What to do.")
  String action;

  @Parameters(index = "1", paramLabel = "DIR", description = "The value of cacheDir.")
  String cacheDir;

  @Override
  public Integer call() throws Exception {
    String verb = action.toLowerCase(Locale.ROOT);
    boolean clear = verb.equals("clear");
    require(clear || verb.equals("stats"), "Expected stats or clear, not '" + action + "'");
    Path directory = Path.of(Syntax.LOCAL_FOLDER.parse("DIR", cacheDir));
    if (!Files.isDirectory(directory)) {
      throw new FileNotFoundException("There is no folder " + directory);
    }
    DiskCache.Stats stats =
        Progress.during(
            err(),
            () -> clear ? "deleting" : "counting",
            () -> clear ? DiskCache.clear(directory) : DiskCache.stats(directory));
    out()
        .printf(
            "%s %s in %s of %s%n",
            clear ? "Deleted" : "The cache holds",
            size(stats.bytes()),
            count(stats.entries(), "range"),
            count(stats.files(), "file"));
    return ExitCode.OK;
  }
}
