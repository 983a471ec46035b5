package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.prune.RowGroupPruner;
import java.util.ArrayList;
import java.util.List;

/** Where the row groups of one file lie that a filter may match, and those that it cannot. */
public final class Verdict {
  private final List<ByteRange> kept = new ArrayList<>(0);
  private final List<ByteRange> pruned = new ArrayList<>(0);

  Verdict() {}

  /** Adds the only row group of {@code footer}. */
  void add(Footer footer, RowGroupPruner pruner) {
    (pruner.statisticsMayMatch(0) ? kept : pruned).add(footer.extent(0));
  }

  public boolean mayMatch() {
    return !kept.isEmpty();
  }

  /** Returns whether a split has a share in a row group that may match. */
  public boolean mayMatch(ByteRange split) {
    return kept.stream()
        .anyMatch(group -> group.start() < split.end() && split.start() < group.end());
  }

  public int rowGroupsPruned() {
    return pruned.size();
  }

  /** Counts the pruned row groups whose middle lies in a split, so that each counts in one. */
  public long rowGroupsPruned(ByteRange split) {
    return pruned.stream()
        .mapToLong(group -> group.start() + group.length() / 2)
        .filter(middle -> split.start() <= middle && middle < split.end())
        .count();
  }
}
