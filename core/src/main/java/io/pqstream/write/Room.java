package io.pqstream.write;

/** What a run of rows may add before a page, the row group or the budget needs to be looked at. */
final class Room {
  /**
   * The most entries that a run adds to a leaf.
   *
   * @param withGaps whether any may be without a value
   */
  record Entries(long count, boolean withGaps) {}

  private long inRowGroup;
  private long inBudget;

  Room(long inRowGroup, long inBudget) {
    this.inRowGroup = inRowGroup;
    this.inBudget = inBudget;
  }

  /** Takes the room for rows that stay in their file for now, if there is that much. */
  boolean take(Size stored) {
    inRowGroup -= Math.max(stored.stored(), stored.data());
    return inRowGroup > 0;
  }

  /** Takes the room for entries whose values have at most so many bytes, if there is that much. */
  boolean take(OpenPage page, Entries entries, long valueBytes) {
    long growth = valueBytes + page.levelGrowth(entries.count(), entries.withGaps());
    inRowGroup -= growth;
    inBudget -= valueBytes + entries.count();
    return growth < page.room() && inRowGroup > 0 && inBudget > 0;
  }
}
