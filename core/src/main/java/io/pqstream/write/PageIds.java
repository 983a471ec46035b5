package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.memory.Account;
import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.vector.BinaryVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The byte arrays of an open page, for as long as they all come from a scan's dictionaries. Each
 * distinct entry is copied, hashed and compared once, and a value is only its number.
 */
final class PageIds {
  /** The entries of a larger dictionary seldom repeat within a page. */
  private static final int MOST_ENTRIES = 1 << 14;

  private static final int[] NO_INTS = {};

  private final Account account;

  /** In the order of their first use. One may be there again for another dictionary. */
  private final PlainValues entries;

  /** Where each entry lies, and where the last ends. */
  private int[] positions = NO_INTS;

  private int[] ids = NO_INTS;
  private int count;
  private int plainSize;

  /** For each id of the scan's dictionary, the entry's here plus one, or else zero. */
  private int[] known = NO_INTS;

  private @Nullable BinaryValues dictionary;

  PageIds(Account account) {
    this.account = account;
    this.entries = new PlainValues(PlainValues.VARIABLE_WIDTH, account);
  }

  PlainValues entries() {
    return entries;
  }

  int count() {
    return count;
  }

  /** Returns what the values would take in the PLAIN encoding. */
  int plainSize() {
    return plainSize;
  }

  /**
   * Adds the values in a range of slots, and leaves out nulls. If one is not from a dictionary,
   * this returns false, and the caller must {@link #moveTo} plain values before it adds them.
   */
  @SuppressWarnings("ReferenceEquality")
  boolean add(BinaryVector vector, int from, int to) {
    BinaryValues source = vector.dictionary();
    if (source == null || source.size() > MOST_ENTRIES) {
      return false;
    }
    if (source != dictionary) {
      dictionary = source;
      known = withRoom(known, source.size());
      Arrays.fill(known, 0, source.size(), 0);
    }
    ids = withRoom(ids, count + to - from);
    long[] references = vector.references();
    int next = count;
    int size = plainSize;
    for (int slot = from; slot < to; slot++) {
      if (!vector.isNull(slot)) {
        if (references[slot] >= 0) {
          return false;
        }
        int id = known[(int) ~references[slot]] - 1;
        id = id < 0 ? addEntry(vector, slot) : id;
        ids[next++] = id;
        size += positions[id + 1] - positions[id];
      }
    }
    count = next;
    plainSize = size;
    return true;
  }

  private int addEntry(BinaryVector vector, int slot) {
    int id = entries.count();
    entries.add(vector.array(slot), vector.offset(slot), vector.length(slot));
    positions = withRoom(positions, id + 2);
    positions[id + 1] = entries.bytes().size();
    known[vector.dictionaryId(slot)] = id + 1;
    return id;
  }

  /** Takes the ids of the {@link #entries} in another dictionary, and gives those of the values. */
  void translate(int[] numbers) {
    int[] ofEntries = Arrays.copyOf(numbers, count == 0 ? 0 : entries.count());
    for (int i = 0; i < count; i++) {
      numbers[i] = ofEntries[ids[i]];
    }
  }

  /** Appends the values themselves to others, and forgets them. */
  void moveTo(PlainValues plain) {
    for (int i = 0; i < count; i++) {
      int start = positions[ids[i]];
      plain.addEncoded(entries.bytes().array(), start, positions[ids[i] + 1] - start, 1);
    }
    clear();
  }

  long retainedBytes() {
    return entries.bytes().capacity()
        + ((long) positions.length + ids.length + known.length) * Integer.BYTES;
  }

  void clear() {
    entries.truncate(0, 0);
    count = 0;
    plainSize = 0;
    dictionary = null;
  }

  void release() {
    clear();
    account.release(retainedBytes() - entries.bytes().capacity());
    entries.release();
    positions = NO_INTS;
    ids = NO_INTS;
    known = NO_INTS;
  }

  private int[] withRoom(int[] array, int length) {
    return length <= array.length
        ? array
        : account.resize(array, Math.max(length, array.length + array.length / 2));
  }
}
