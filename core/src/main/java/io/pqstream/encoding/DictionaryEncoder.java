package io.pqstream.encoding;

import io.pqstream.memory.Account;
import java.util.Arrays;

/**
 * Numbers the distinct values of a column chunk in order of first use, a page at a time.
 *
 * <p>The entries are kept as the dictionary page will hold them. An open-addressing table, at most
 * half full, holds each entry's id plus one, and zero where it is empty.
 */
public final class DictionaryEncoder {
  private static final int[] EMPTY = {};
  private static final int SMALLEST_TABLE = 32;

  /** Up to this size a table is at most an eighth full, since each collision is mispredicted. */
  private static final int LARGEST_SPARSE_TABLE = 1 << 11;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final Account account;
  private final PlainValues entries;
  private final int limit;
  private final boolean numeric;
  private int[] table = EMPTY;

  /** Where each entry lies. Not kept for numbers, whose id tells. */
  private int[] positions = EMPTY;

  /** Creates a dictionary whose entries never take more than {@code limit} bytes. */
  public DictionaryEncoder(int width, int limit, Account account) {
    this.account = account;
    this.entries = new PlainValues(width, account);
    this.limit = limit;
    this.numeric = width == Integer.BYTES || width == Long.BYTES;
  }

  public PlainValues entries() {
    return entries;
  }

  /** Returns the memory that {@link #release} would free. */
  public long retainedBytes() {
    return entries.bytes().capacity() + ((long) table.length + positions.length) * Integer.BYTES;
  }

  /**
   * Puts the id of each value in {@code ids}, unless the entries would pass their limit. Then it
   * returns false with the entries as they were, and takes no more values until it is released.
   */
  public boolean encode(PlainValues values, int[] ids) {
    int countBefore = entries.count();
    int sizeBefore = entries.bytes().size();
    if (table.length == 0) {
      growTable();
    }
    boolean fitted = numeric ? encodeNumbers(values, ids) : encodeBytes(values, ids);
    if (!fitted) {
      entries.truncate(countBefore, sizeBefore);
    }
    return fitted;
  }

  /** Forgets the entries and frees all memory. The dictionary may be used again. */
  public void release() {
    entries.release();
    account.free(table);
    account.free(positions);
    table = EMPTY;
    positions = EMPTY;
  }

  private boolean encodeNumbers(PlainValues values, int[] ids) {
    int width = values.width();
    for (int i = firstProbes(values, 0, ids);
        i < values.count();
        i = firstProbes(values, i + 1, ids)) {
      long value = values.number(i);
      int slot = firstSlot(value, table);
      while (table[slot] != 0 && entries.number(table[slot] - 1) != value) {
        slot = nextSlot(slot, value);
      }
      ids[i] = table[slot] == 0 ? add(values, i * width, width, slot) : table[slot] - 1;
      if (ids[i] < 0) {
        return false;
      }
    }
    return true;
  }

  /**
   * Gives ids from an index on, and returns that of the first value which is not in its first slot.
   */
  private int firstProbes(PlainValues values, int from, int[] ids) {
    byte[] bytes = values.bytes().array();
    byte[] known = entries.bytes().array();
    int[] slots = table;
    int width = values.width();
    int count = values.count();
    for (int i = from; i < count; i++) {
      long value = PlainValues.number(bytes, i, width);
      int id = slots[firstSlot(value, slots)] - 1;
      if (id < 0 || PlainValues.number(known, id, width) != value) {
        return i;
      }
      ids[i] = id;
    }
    return count;
  }

  private boolean encodeBytes(PlainValues values, int[] ids) {
    byte[] bytes = values.bytes().array();
    int width = values.width();
    for (int i = 0, position = 0, count = values.count(); i < count; i++) {
      int start = PlainValues.start(position, width);
      int length = PlainValues.length(bytes, position, width);
      // Hashing a value that cannot fit would be in vain.
      if (length > limit) {
        return false;
      }
      long hash = hash(bytes, start, length);
      int slot = firstSlot(hash, table);
      int id = table[slot] - 1;
      while (id >= 0 && !entryEquals(positions[id], bytes, start, length)) {
        slot = nextSlot(slot, hash);
        id = table[slot] - 1;
      }
      ids[i] = id < 0 ? add(values, start, length, slot) : id;
      if (ids[i] < 0) {
        return false;
      }
      position = start + length;
    }
    return true;
  }

  private boolean entryEquals(int position, byte[] bytes, int start, int length) {
    byte[] known = entries.bytes().array();
    int from = entries.start(position);
    return entries.length(position) == length
        && (length <= Long.BYTES
            ? PlainValues.word(known, from, length) == PlainValues.word(bytes, start, length)
            : Arrays.equals(known, from, from + length, bytes, start, start + length));
  }

  /** Adds an entry at an empty slot and returns its id, or -1 if it does not fit. */
  private int add(PlainValues values, int start, int length, int slot) {
    int id = entries.count();
    int position = entries.bytes().size();
    if (length > limit - entries.start(position)) {
      return -1;
    }
    entries.add(values.bytes().array(), start, length);
    if (!numeric) {
      positions[id] = position;
    }
    table[slot] = id + 1;
    if (entries.count() == capacity(table.length)) {
      growTable();
    }
    return id;
  }

  private static int capacity(int slots) {
    return slots < LARGEST_SPARSE_TABLE ? slots / 8 : slots / 2;
  }

  private void growTable() {
    int slots = Math.max(SMALLEST_TABLE, table.length * 2);
    account.free(table);
    table = EMPTY;
    table = account.allocateInts(slots);
    if (!numeric) {
      int[] grown = account.allocateInts(capacity(slots));
      System.arraycopy(positions, 0, grown, 0, entries.count());
      account.free(positions);
      positions = grown;
    }
    for (int id = 0; id < entries.count(); id++) {
      long key = numeric ? entries.number(id) : hashOfEntry(positions[id]);
      int slot = firstSlot(key, table);
      while (table[slot] != 0) {
        slot = nextSlot(slot, key);
      }
      table[slot] = id + 1;
    }
  }

  private long hashOfEntry(int position) {
    return hash(entries.bytes().array(), entries.start(position), entries.length(position));
  }

  private static long hash(byte[] bytes, int start, int length) {
    long hash = length ^ PlainValues.word(bytes, start, length);
    for (int done = Long.BYTES; done < length; done += Long.BYTES) {
      hash = mix(hash) ^ PlainValues.word(bytes, start + done, length - done);
    }
    return hash;
  }

  /** Spreads consecutive numbers, such as days and codes, with hardly any collision. */
  private static int firstSlot(long key, int[] table) {
    return (int) ((key * GOLDEN_RATIO) >>> Long.numberOfLeadingZeros(table.length - 1L));
  }

  /** Each key has a step of its own, since some strides leave the first slots in clusters. */
  private int nextSlot(int slot, long key) {
    return (slot + ((int) mix(mix(key)) | 1)) & (table.length - 1);
  }

  private static long mix(long value) {
    long product = value * GOLDEN_RATIO;
    return product ^ (product >>> Integer.SIZE);
  }
}
