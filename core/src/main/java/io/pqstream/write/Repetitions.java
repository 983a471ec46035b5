package io.pqstream.write;

import io.pqstream.read.leaf.Levels;
import java.util.Arrays;

/** The repetition level of each slot in a range of a vector. */
final class Repetitions {
  /** Those of any range of rows, which are all 0. */
  static final Repetitions ROWS = new Repetitions();

  /** The longest range within a list, so that a long list needs no more memory than a short one. */
  static final int LONGEST = 1024;

  private byte[] levels = {};
  private int first;

  /** Moves to another range, in which all slots have one level. */
  Repetitions cover(int from, int to, int level) {
    if (levels.length < to - from) {
      levels = new byte[Math.min(LONGEST, 2 * (to - from))];
    }
    Arrays.fill(levels, 0, to - from, (byte) level);
    first = from;
    return this;
  }

  void set(int slot, int level) {
    levels[slot - first] = (byte) level;
  }

  int of(int slot) {
    return levels.length == 0 ? 0 : levels[slot - first];
  }

  /** Stores those of a range from {@code entry} on, and returns how many are not 0. */
  int copyTo(PageLevels page, int entry, int from, int to) {
    int start = from - first;
    int end = levels.length == 0 ? start : to - first;
    while (end > start && levels[end - 1] == 0) {
      end--;
    }
    if (end > start) {
      page.setAll(entry, levels, start, end - start);
    }
    return Levels.countAtLeast(levels, start, end, 1);
  }
}
