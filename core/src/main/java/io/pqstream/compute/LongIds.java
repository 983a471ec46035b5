package io.pqstream.compute;

import java.util.Arrays;

/** Numbers the distinct values of a column, null among them, in the order in which they appear. */
final class LongIds {
  /** Values from zero up to this are looked up without hashing: codes, years, days. */
  static final int SMALL = 1 << 15;

  /** In both tables an id is held plus one, so that zero is free. */
  private int[] small = new int[64];

  private int[] slots = new int[64];
  private int slotBits = 6;
  private int hashed;
  private long[] values = new long[16];
  private int count;
  private int nullId = -1;

  /** Spreads consecutive numbers evenly over {@code 2^bits} slots. */
  static int hash(long value, int bits) {
    return (int) ((value * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - bits));
  }

  int count() {
    return count;
  }

  long value(int id) {
    return values[id];
  }

  boolean isNull(int id) {
    return id == nullId;
  }

  long footprint() {
    return (long) Integer.BYTES * (small.length + slots.length) + (long) Long.BYTES * values.length;
  }

  /** Writes the id of each of some rows at its number. */
  void assign(Numbers column, Rows rows, int[] into) {
    int[] numbers = rows.numbers();
    int rowCount = rows.count();
    long[] all = column.values();
    for (int i = hits(column, rows, 0, into);
        i < rowCount;
        i = hashed > 0 ? i + 1 : hits(column, rows, i + 1, into)) {
      int row = numbers[i];
      // Sorted keys come in runs.
      boolean repeats = i > 0 && !column.hasNulls() && all[row] == all[numbers[i - 1]];
      into[row] = repeats ? into[numbers[i - 1]] : column.isNull(row) ? idOfNull() : idOf(all[row]);
    }
  }

  /**
   * Takes small values that are known from an index of the rows on, and returns that of the first
   * other.
   */
  private int hits(Numbers column, Rows rows, int from, int[] into) {
    int[] numbers = rows.numbers();
    int rowCount = rows.count();
    long[] all = column.values();
    int[] ids = small;
    for (int i = from; i < rowCount; i++) {
      int row = numbers[i];
      long value = all[row];
      if (value < 0 || value >= ids.length || ids[(int) value] == 0 || column.isNull(row)) {
        return i;
      }
      into[row] = ids[(int) value] - 1;
    }
    return rowCount;
  }

  int idOf(long value) {
    int known = value >= 0 && value < small.length ? small[(int) value] : 0;
    return known != 0 ? known - 1 : find(value);
  }

  private int idOfNull() {
    if (nullId < 0) {
      nullId = add(0);
    }
    return nullId;
  }

  private int find(long value) {
    if (value >= 0 && value < SMALL) {
      if (value >= small.length) {
        small = Arrays.copyOf(small, 2 * Integer.highestOneBit((int) value));
      }
      small[(int) value] = count + 1;
      return add(value);
    }
    int slot = slotOf(value);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    slots[slot] = count + 1;
    int id = add(value);
    if (++hashed > slots.length / 2) {
      rehash();
    }
    return id;
  }

  /** Returns the slot that has a value, or the free one at which it belongs. */
  private int slotOf(long value) {
    int slot = hash(value, slotBits);
    while (slots[slot] != 0 && values[slots[slot] - 1] != value) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private int add(long value) {
    if (count == values.length) {
      values = Arrays.copyOf(values, 2 * count);
    }
    values[count] = value;
    return count++;
  }

  private void rehash() {
    slots = new int[1 << ++slotBits];
    for (int id = 0; id < count; id++) {
      if (values[id] < 0 || values[id] >= SMALL) {
        int slot = hash(values[id], slotBits);
        while (slots[slot] != 0) {
          slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = id + 1;
      }
    }
  }
}
