package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.RowGroupPruner;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Where the row groups of one file lie that a filter may match, and those that it cannot. It holds
 * only for a version of the file that it {@link #speaksFor}.
 */
public final class Verdict implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The bytes of one row group, and whether the filter may match it. */
  record Group(long start, long end, boolean mayMatch) implements Serializable {
    /** Tests the only row group of {@code footer}. */
    static Group of(Footer footer, RowGroupPruner pruner) {
      ByteRange extent = footer.extent(0);
      return new Group(extent.start(), extent.end(), pruner.statisticsMayMatch(0));
    }
  }

  private final Coverage coverage;
  private final Group[] groups;

  Verdict(Coverage coverage, List<Group> groups) {
    this.coverage = coverage;
    this.groups = groups.toArray(Group[]::new);
  }

  public boolean speaksFor(FileVersion listed) {
    return coverage.describes(listed)
        && Arrays.stream(groups).allMatch(group -> group.end() <= listed.length());
  }

  public boolean mayMatch() {
    return Arrays.stream(groups).anyMatch(Group::mayMatch);
  }

  /** Returns whether a split has a share in a row group that may match. */
  public boolean mayMatch(ByteRange split) {
    return Arrays.stream(groups)
        .anyMatch(
            group ->
                group.mayMatch() && group.start() < split.end() && split.start() < group.end());
  }

  public int rowGroupsPruned() {
    return (int) Arrays.stream(groups).filter(group -> !group.mayMatch()).count();
  }

  /** Counts the pruned row groups whose middle lies in a split, so that each counts in one. */
  public long rowGroupsPruned(ByteRange split) {
    return Arrays.stream(groups)
        .filter(group -> !group.mayMatch())
        .mapToLong(group -> group.start() + (group.end() - group.start()) / 2)
        .filter(middle -> split.start() <= middle && middle < split.end())
        .count();
  }
}
