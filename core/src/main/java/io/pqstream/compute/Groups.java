package io.pqstream.compute;

import java.util.Arrays;
import java.util.List;

/**
 * Numbers the groups of some keys, in the order in which they appear. Without keys there is one.
 *
 * <p>Each key's values are numbered first. The groups of the first two keys are then the distinct
 * pairs of those numbers, and so on, so that one kind of table serves any number of keys.
 */
public final class Groups {

  private final LongIds[] keys;

  /** The pairs at an index join the groups of the keys up to there to the next key. */
  private final PairIds[] pairs;

  private int[] ofRows = {};
  private int[] ofKey = {};

  public Groups(int keyCount) {
    keys = new LongIds[keyCount];
    pairs = new PairIds[Math.max(0, keyCount - 1)];
    Arrays.setAll(keys, key -> new LongIds());
    Arrays.setAll(pairs, key -> new PairIds());
  }

  public boolean hasKeys() {
    return keys.length > 0;
  }

  public int count() {
    return hasKeys() ? countUpTo(keys.length - 1) : 1;
  }

  private int countUpTo(int key) {
    return key == 0 ? keys[0].count() : pairs[key - 1].count();
  }

  /** Returns the group of each row of the last batch, by its number. */
  int[] ofRows() {
    return ofRows;
  }

  /** Returns the group of a row of the last batch. */
  public int of(int row) {
    return ofRows[row];
  }

  public long footprint() {
    long bytes = 0;
    for (int key = 0; key < keys.length; key++) {
      bytes += keys[key].footprint() + (key == 0 ? 0 : pairs[key - 1].footprint());
    }
    return bytes;
  }

  /** Finds the groups of some rows of a batch. */
  public void assign(List<Numbers> columns, int size, Rows rows) {
    if (ofRows.length < size) {
      ofRows = new int[size];
      ofKey = new int[size];
    }
    for (int key = 0; key < keys.length; key++) {
      keys[key].assign(columns.get(key), rows, key == 0 ? ofRows : ofKey);
      if (key > 0) {
        pairs[key - 1].assign(ofRows, countUpTo(key - 1), ofKey, keys[key].count(), rows);
      }
    }
  }

  public boolean isNull(int group, int key) {
    return keys[key].isNull(idOf(group, key));
  }

  public long value(int group, int key) {
    return keys[key].value(idOf(group, key));
  }

  private int idOf(int group, int key) {
    int id = group;
    for (int last = keys.length - 1; last >= Math.max(1, key); last--) {
      id = last == key ? pairs[last - 1].second(id) : pairs[last - 1].first(id);
    }
    return id;
  }
}
