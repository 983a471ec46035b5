package io.pqstream.spark.sidecar;

import static java.util.Objects.requireNonNull;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.sidecar.DatasetFolder;
import io.pqstream.sidecar.Sidecar;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.sidecar.Verdict;
import io.pqstream.spark.task.FileSplit;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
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

  /** A question to the sidecar of one folder. */
  @FunctionalInterface
  private interface Question {
    void ask(DatasetFolder folder, Sidecar sidecar, FileSource source) throws IOException;
  }

  private final Configuration configuration;
  private final List<Path> folders;
  private final SidecarMode mode;
  private final FetchOptions options;

  /** Takes the folders of the sidecars. Nothing is read until it is asked. */
  public SidecarPlanner(
      Configuration configuration, List<Path> folders, SidecarMode mode, FetchOptions options) {
    this.configuration = configuration;
    this.folders = mode == SidecarMode.NONE ? List.of() : List.copyOf(folders);
    this.mode = mode;
    this.options = options;
  }

  /**
   * Returns a footer without row groups for the file that a schema is inferred from, the first by
   * path, if a sidecar speaks for that very file. So a stale sidecar cannot change the schema.
   */
  public @Nullable Footer schemaFooter(List<FileVersion> listing) {
    FileVersion first =
        listing.stream()
            .filter(SidecarPlanner::isData)
            .min(Comparator.comparing(FileVersion::path))
            .orElse(null);
    if (first == null) {
      return null;
    }
    List<Footer> found = new ArrayList<>();
    consult(
        List.of(first),
        (folder, sidecar, source) -> {
          String name = requireNonNull(folder.nameOf(first));
          Footer footer = sidecar.schemaOf(source, name, first);
          // Where the listing has kept the ETag, that has just been compared.
          if (footer != null
              && (first.etag() != null || sidecar.replacedAmong(Set.of(name), folder).isEmpty())) {
            found.add(footer);
          }
        });
    return found.isEmpty() ? null : found.get(0);
  }

  /**
   * Finds the files and splits that a scan's filters cannot match.
   *
   * @param query if it throws for some files, those are kept
   */
  public Plan plan(List<FileVersion> listing, Sidecar.Query query) {
    Map<String, FileVersion> listed = new HashMap<>();
    listing.forEach(file -> listed.put(file.path(), file));
    Plan plan = new Plan();
    consult(
        listing,
        (folder, sidecar, source) -> {
          Map<String, Verdict> verdicts =
              sidecar.judge(source, name -> listed.containsKey(folder.pathOf(name)), query);
          verdicts
              .entrySet()
              .removeIf(
                  file ->
                      !file.getValue()
                          .appliesTo(requireNonNull(listed.get(folder.pathOf(file.getKey())))));
          plan.add(folder, sidecar, verdicts);
        });
    return plan;
  }

  /** Like {@link #plan}, for every file that the sidecars know. The listing may come later. */
  public Plan planUnlisted(Sidecar.Query query) {
    Plan plan = new Plan();
    consult(
        null,
        (folder, sidecar, source) ->
            plan.add(folder, sidecar, sidecar.judge(source, name -> true, query)));
    return plan;
  }

  private static boolean isData(FileVersion file) {
    return file.length() > 0
        && !file.path().endsWith("/_metadata")
        && !file.path().endsWith("/_common_metadata");
  }

  /** Asks the sidecars of the folders that hold any of {@code files}, or of all if that is null. */
  private void consult(@Nullable List<FileVersion> files, Question question) {
    for (Path folder : folders) {
      try {
        DatasetFolder dataset = new DatasetFolder(folder, configuration);
        if (files == null || files.stream().anyMatch(file -> dataset.nameOf(file) != null)) {
          ask(dataset, question);
        }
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

  private void ask(DatasetFolder folder, Question question) throws IOException {
    FileVersion version = folder.findSidecar();
    if (version == null) {
      return;
    }
    FileSources sources = new FileSources(configuration, options);
    Sidecar sidecar = sources.parsed(version, Sidecar.class, () -> Sidecar.read(sources, version));
    if (mode == SidecarMode.ANY || sidecar.isOwn()) {
      try (FileSource source = sources.open(version)) {
        question.ask(folder, sidecar, source);
      }
    }
  }

  /** What the sidecars rule out. A file that none speaks for may match. */
  public static final class Plan implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final int FILES_OF_A_SHARD = 16;

    @SuppressWarnings("serial") // It is a HashMap.
    private final Map<String, Verdict> verdicts = new HashMap<>();

    private Plan() {}

    private void add(DatasetFolder folder, Sidecar sidecar, Map<String, Verdict> judged)
        throws IOException {
      judged
          .values()
          .removeIf(verdict -> verdict.rowGroupsPruned() == 0 && !verdict.isSummarized());
      judged.keySet().removeAll(sidecar.replacedAmong(judged.keySet(), folder));
      judged.forEach((name, verdict) -> verdicts.putIfAbsent(folder.pathOf(name), verdict));
    }

    private @Nullable Verdict verdictOn(FileVersion file) {
      Verdict verdict = verdicts.get(file.path());
      return verdict != null && verdict.appliesTo(file) ? verdict : null;
    }

    /** Divides the plan by {@link #shardOf}, into no part at all if it rules out nothing. */
    public List<Plan> shards() {
      List<Plan> shards =
          Stream.generate(Plan::new)
              .limit((verdicts.size() + FILES_OF_A_SHARD - 1) / FILES_OF_A_SHARD)
              .toList();
      verdicts.forEach(
          (path, verdict) -> shards.get(shardOf(path, shards.size())).verdicts.put(path, verdict));
      return shards;
    }

    public static int shardOf(String path, int shards) {
      return Math.floorMod(path.hashCode(), shards);
    }

    public boolean mayMatch(FileVersion file) {
      Verdict verdict = verdictOn(file);
      return verdict == null || verdict.mayMatch();
    }

    public boolean mayMatch(FileVersion file, ByteRange split) {
      Verdict verdict = verdictOn(file);
      return verdict == null || verdict.mayMatch(split);
    }

    /**
     * Returns a split that may match, with the summaries that stand for its rows if there are any.
     */
    public FileSplit inform(FileSplit split) {
      Verdict verdict = verdictOn(split.version());
      if (verdict == null) {
        return split;
      }
      return split
          .withSummaries(verdict.isSummarized() ? verdict.summaries(split.range()) : null)
          .wanting(split.isWholeFile() ? split.wanted() : FileSplit.Wanted.LISTED);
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
      Verdict verdict = verdictOn(file);
      return verdict == null ? 0 : verdict.rowGroupsPruned(split);
    }
  }
}
