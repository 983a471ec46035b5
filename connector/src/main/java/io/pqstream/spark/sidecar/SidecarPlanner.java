package io.pqstream.spark.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileSources;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.sidecar.DatasetFolder;
import io.pqstream.sidecar.Sidecar;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.sidecar.Verdict;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the driver's questions from the sidecars of a table's folders. A sidecar only ever saves
 * work, so one that is missing, damaged or unreadable is passed over.
 */
public final class SidecarPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(SidecarPlanner.class);

  /** A question to one sidecar, about the listed files in its folder. */
  @FunctionalInterface
  private interface Question {
    void ask(Sidecar sidecar, FileSource source, Map<String, FileVersion> files) throws IOException;
  }

  private final Configuration configuration;
  private final List<Path> folders;
  private final SidecarMode mode;
  private final FetchOptions options;

  private SidecarPlanner(
      Configuration configuration, List<Path> folders, SidecarMode mode, FetchOptions options) {
    this.configuration = configuration;
    this.folders = mode == SidecarMode.NONE ? List.of() : List.copyOf(folders);
    this.mode = mode;
    this.options = options;
  }

  /** Returns a planner for the sidecars in {@code folders}. Nothing is read until it is asked. */
  public static SidecarPlanner open(
      Configuration configuration, List<Path> folders, SidecarMode mode, FetchOptions options) {
    return new SidecarPlanner(configuration, folders, mode, options);
  }

  /**
   * Returns a footer without row groups for the file that a schema is inferred from, the first by
   * path, if a sidecar speaks for that very file. So a stale sidecar cannot change the schema.
   */
  public @Nullable Footer schemaFooter(List<FileVersion> listing) {
    Map<FileVersion, Footer> found = new HashMap<>();
    List<FileVersion> first =
        listing.stream()
            .filter(SidecarPlanner::isData)
            .min(Comparator.comparing(FileVersion::path))
            .stream()
            .toList();
    consult(
        first,
        (sidecar, source, files) -> {
          for (Map.Entry<String, FileVersion> file : files.entrySet()) {
            Footer footer = sidecar.schemaOf(source, file.getKey(), file.getValue());
            if (footer != null) {
              found.put(file.getValue(), footer);
            }
          }
        });
    return found.values().stream().findAny().orElse(null);
  }

  /**
   * Finds the files and splits that a scan's filters cannot match.
   *
   * @param filtersFor translates the filters for files with a given schema and writer. If it
   *     throws, those files are kept
   */
  public Plan plan(List<FileVersion> listing, Function<Footer, Predicate> filtersFor) {
    Map<FileVersion, Verdict> verdicts = new HashMap<>();
    consult(
        listing,
        (sidecar, source, files) -> verdicts.putAll(sidecar.judge(source, files, filtersFor)));
    return new Plan(verdicts);
  }

  private static boolean isData(FileVersion file) {
    return file.length() > 0
        && !file.path().endsWith("/_metadata")
        && !file.path().endsWith("/_common_metadata");
  }

  private void consult(List<FileVersion> listing, Question question) {
    for (Path folder : folders) {
      try {
        consult(new DatasetFolder(folder, configuration), listing, question);
      } catch (RuntimeException e) {
        LOG.warn("Ignoring the damaged sidecar {}/{}: {}", folder, Sidecar.FILE_NAME, e.toString());
      } catch (IOException e) {
        LOG.warn(
            "Ignoring the sidecar {}/{}, which cannot be read: {}",
            folder,
            Sidecar.FILE_NAME,
            e.toString());
      }
    }
  }

  private void consult(DatasetFolder folder, List<FileVersion> listing, Question question)
      throws IOException {
    Map<String, FileVersion> files = new HashMap<>();
    for (FileVersion file : listing) {
      String name = folder.nameOf(file);
      if (name != null) {
        files.put(name, file);
      }
    }
    FileVersion version = files.isEmpty() ? null : folder.findSidecar();
    if (version == null) {
      return;
    }
    FileSources sources = new FileSources(configuration, options);
    Sidecar sidecar = RecentSidecars.read(sources, version, options);
    if (mode == SidecarMode.ANY || sidecar.isOwn()) {
      try (FileSource source = sources.open(version)) {
        question.ask(sidecar, source, files);
      }
    }
  }

  /** What the sidecars rule out. A file that none speaks for may match. */
  public static final class Plan {
    private final Map<FileVersion, Verdict> verdicts;

    private Plan(Map<FileVersion, Verdict> verdicts) {
      this.verdicts = verdicts;
    }

    public boolean mayMatch(FileVersion file) {
      Verdict verdict = verdicts.get(file);
      return verdict == null || verdict.mayMatch();
    }

    public boolean mayMatch(FileVersion file, ByteRange split) {
      Verdict verdict = verdicts.get(file);
      return verdict == null || verdict.mayMatch(split);
    }

    public long filesPruned() {
      return verdicts.values().stream().filter(verdict -> !verdict.mayMatch()).count();
    }

    /** Counts the row groups of the pruned files. Tasks count those of the splits that they get. */
    public long rowGroupsPruned() {
      return verdicts.values().stream()
          .filter(verdict -> !verdict.mayMatch())
          .mapToLong(Verdict::rowGroupsPruned)
          .sum();
    }

    /** Counts the row groups in a split that is dropped from a file that is not. */
    public long rowGroupsPruned(FileVersion file, ByteRange split) {
      Verdict verdict = verdicts.get(file);
      return verdict == null ? 0 : verdict.rowGroupsPruned(split);
    }
  }
}
