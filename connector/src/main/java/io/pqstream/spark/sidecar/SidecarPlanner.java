package io.pqstream.spark.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.UnsupportedFileException;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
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

  /**
   * Each folder costs a request, and a scan of very many is a list of partitions, which have none.
   */
  private static final int MOST_FOLDERS = 32;

  /** A question to one sidecar, about the listed files in its folder. */
  @FunctionalInterface
  private interface Question {
    void ask(Sidecar sidecar, FileSource source, Map<String, FileVersion> files) throws IOException;
  }

  /** The sidecar last read in a folder; null where that version cannot be used. */
  private record Seen(FileVersion version, @Nullable Sidecar sidecar) {}

  private final Configuration configuration;
  private final List<Path> roots;
  private final SidecarMode mode;
  private final FetchOptions options;
  private final Map<Path, Seen> seen = new HashMap<>();

  private SidecarPlanner(
      Configuration configuration, List<Path> roots, SidecarMode mode, FetchOptions options) {
    this.configuration = configuration;
    this.roots = List.copyOf(roots);
    this.mode = mode;
    this.options = options;
  }

  /** Returns a planner for a table's root paths. Nothing is read until it is asked. */
  public static SidecarPlanner open(
      Configuration configuration, List<Path> roots, SidecarMode mode, FetchOptions options) {
    return new SidecarPlanner(configuration, roots, mode, options);
  }

  /**
   * Returns a footer without row groups for the file that a schema is inferred from, the first by
   * path, if a sidecar speaks for that very file. So a stale sidecar cannot change the schema.
   */
  public synchronized @Nullable Footer schemaFooter(List<FileVersion> listing) {
    Map<FileVersion, Footer> found = new HashMap<>();
    List<FileVersion> first =
        listing.stream()
            .filter(SidecarPlanner::isData)
            .min(Comparator.comparing(FileVersion::path))
            .stream()
            .toList();
    consult(
        folders(listing),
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
  public synchronized Plan plan(List<FileVersion> listing, Function<Footer, Predicate> filtersFor) {
    Map<FileVersion, Verdict> verdicts = new HashMap<>();
    consult(
        folders(listing),
        listing,
        (sidecar, source, files) -> verdicts.putAll(sidecar.judge(source, files, filtersFor)));
    return new Plan(verdicts);
  }

  private static boolean isData(FileVersion file) {
    return file.length() > 0
        && !file.path().endsWith("/_metadata")
        && !file.path().endsWith("/_common_metadata");
  }

  /** A root that is a file, as a glob gives, may be covered by the sidecar beside it. */
  private Set<Path> folders(List<FileVersion> listing) {
    if (mode == SidecarMode.NONE) {
      return Set.of();
    }
    Set<String> files = listing.stream().map(FileVersion::path).collect(Collectors.toSet());
    Set<Path> folders = new LinkedHashSet<>();
    for (Path root : roots) {
      if (!files.contains(root.toString())) {
        folders.add(root);
      } else if (roots.size() > 1) {
        folders.add(root.getParent());
      }
    }
    return folders.size() > MOST_FOLDERS ? Set.of() : folders;
  }

  private void consult(Set<Path> folders, List<FileVersion> listing, Question question) {
    for (Path path : folders) {
      try {
        consult(path, new DatasetFolder(path, configuration), listing, question);
      } catch (CorruptFileException | UnsupportedFileException e) {
        LOG.warn("Ignoring the damaged sidecar {}/{}: {}", path, Sidecar.FILE_NAME, e.getMessage());
        seen.computeIfPresent(path, (key, last) -> new Seen(last.version(), null));
      } catch (IOException e) {
        LOG.warn(
            "Ignoring the sidecar {}/{}, which cannot be read: {}",
            path,
            Sidecar.FILE_NAME,
            e.toString());
        seen.remove(path);
      }
    }
  }

  private void consult(
      Path path, DatasetFolder folder, List<FileVersion> listing, Question question)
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
    Seen last = seen.get(path);
    if (last == null || !last.version().equals(version)) {
      seen.put(path, new Seen(version, null));
      last = new Seen(version, Sidecar.read(sources, version));
      seen.put(path, last);
    }
    Sidecar sidecar = last.sidecar();
    if (sidecar != null && (mode == SidecarMode.ANY || sidecar.isOwn())) {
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
