package io.pqstream.spark.sidecar;

import io.pqstream.format.Footer;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.read.FooterAnswers;
import io.pqstream.read.GroupSummary;
import io.pqstream.read.filter.Condition;
import io.pqstream.sidecar.Sidecar;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.RequiredColumns;
import io.pqstream.spark.task.ScanGoal;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Decides where to look for sidecars, and puts a scan's questions to them. */
public final class Sidecars {
  /** Each look costs a request. Past this many folders, only the one above them all is tried. */
  private static final int MOST_FOLDERS = 32;

  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");

  private Sidecars() {}

  /** Returns a footer from which to infer the schema of {@code files}, if a sidecar has one. */
  public static @Nullable Footer schemaFooter(
      Configuration hadoop, PqStreamOptions options, List<FileVersion> files) {
    if (files.size() < 2 || options.sidecar() == SidecarMode.NONE) {
      return null;
    }
    // Spark tells a format the files but not their roots. A glob or a filter hides the sidecar.
    List<Path> folders =
        files.stream()
            .filter(file -> file.path().endsWith("/" + Sidecar.FILE_NAME))
            .map(file -> file.hadoopPath().getParent())
            .toList();
    if (folders.isEmpty()) {
      folders = datasetAbove(files);
    }
    return new SidecarPlanner(hadoop, folders, options.sidecar(), options.fetch())
        .schemaFooter(files);
  }

  /** Returns what the sidecars of {@code roots}, which are folders or files, rule out. */
  public static SidecarPlanner.Plan prune(
      ReadSpec spec, List<Path> roots, List<FileVersion> files) {
    PqStreamOptions options = spec.options();
    boolean useful = mayGain(spec) && !files.isEmpty();
    List<Path> folders = useful ? folders(roots, files) : List.of();
    return new SidecarPlanner(spec.hadoop(), folders, options.sidecar(), options.fetch())
        .plan(files, query(spec));
  }

  /** Returns what the sidecars at and above {@code path} rule out, of files that are not listed. */
  public static SidecarPlanner.Plan pruneUnlisted(ReadSpec spec, Path path) {
    Path aboveGlobs = path;
    while (GLOB.matcher(aboveGlobs.toUri().getPath()).find()) {
      aboveGlobs = aboveGlobs.getParent();
    }
    List<Path> folders =
        !mayGain(spec)
            ? List.of()
            : Stream.of(path, aboveGlobs, abovePartitions(aboveGlobs)).distinct().toList();
    PqStreamOptions options = spec.options();
    return new SidecarPlanner(spec.hadoop(), folders, options.sidecar(), options.fetch())
        .planUnlisted(query(spec));
  }

  private static boolean mayGain(ReadSpec spec) {
    return !spec.condition().equals(Condition.ANYTHING)
        || (spec.goal() != null && spec.goal().takesSummaries());
  }

  private static Sidecar.Query query(ReadSpec spec) {
    RequiredColumns required = spec.required();
    return new Sidecar.Query() {
      @Override
      public Predicate filters(Footer header) {
        return spec.request(header, required).predicate(header);
      }

      @Override
      public GroupSummary.@Nullable Source summaries(Footer header) {
        ScanGoal goal = spec.goal();
        return goal != null && goal.takesSummaries()
            ? goal.summaries(
                new FooterAnswers(spec.request(header, required).bind(header)), spec.named())
            : null;
      }
    };
  }

  private static List<Path> folders(List<Path> roots, List<FileVersion> files) {
    Set<String> listed = files.stream().map(FileVersion::path).collect(Collectors.toSet());
    if (roots.size() == 1 && listed.contains(roots.get(0).toString())) {
      return List.of(); // One file's own footer is as cheap to read.
    }
    List<Path> folders =
        roots.stream()
            .map(root -> listed.contains(root.toString()) ? root.getParent() : root)
            .flatMap(folder -> Stream.of(folder, abovePartitions(folder)))
            .distinct()
            .toList();
    return folders.size() <= MOST_FOLDERS ? folders : datasetAbove(files);
  }

  /** Returns the deepest folder that holds all files and is not a partition, if there is one. */
  private static List<Path> datasetAbove(List<FileVersion> files) {
    Path folder =
        commonAncestor(
            files.get(0).hadoopPath().getParent(), files.stream().map(FileVersion::path).toList());
    return folder == null ? List.of() : List.of(abovePartitions(folder));
  }

  /** Returns the folder itself, or if it is a partition then the folder of its dataset. */
  private static Path abovePartitions(Path folder) {
    Path above = folder;
    while (above.getName().contains("=")) {
      above = above.getParent();
    }
    return above;
  }

  /** Returns the deepest path, from {@code start} up, that is or holds each of {@code paths}. */
  public static @Nullable Path commonAncestor(Path start, List<String> paths) {
    Path folder = start;
    for (String path : paths) {
      while (folder != null && !(path + "/").startsWith(folder + (folder.isRoot() ? "" : "/"))) {
        folder = folder.getParent();
      }
    }
    return folder;
  }
}
