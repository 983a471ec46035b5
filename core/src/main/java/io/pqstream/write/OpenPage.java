package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.memory.Account;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.Vector;

/**
 * The entries of one leaf since its last page ended. Adding one only appends it. Dictionaries,
 * statistics and encodings wait for the end of the page, where each is one tight loop.
 *
 * <p>Every method that adds an entry takes its repetition level first: 0 starts a row.
 */
final class OpenPage {
  private final PlainValues values;

  /** Has values only while {@link #values} has none. */
  private final PageIds ids;

  private final PageLevels definitions;
  private final PageLevels repetitions;
  private final int limit;
  private int nulls;
  private boolean isOwed;

  /** The entries that do not start a row. */
  private int repeats;

  /** The levels that are stored, at a byte each, which is no less than they take encoded. */
  private long levelBytes;

  OpenPage(SchemaNode leaf, int limit, Account account) {
    this.limit = limit;
    ids = new PageIds(account);
    values = new PlainValues(leaf.type() == PhysicalType.BOOLEAN ? 1 : leaf.fixedWidth(), account);
    definitions = new PageLevels(leaf.definitionLevel(), leaf.definitionLevel(), account);
    repetitions = new PageLevels(leaf.repetitionLevel(), 0, account);
  }

  void addInt(int repetition, int value) {
    repeatAt(repetition);
    values.addInt(value);
  }

  void addLong(int repetition, long value) {
    repeatAt(repetition);
    values.addLong(value);
  }

  void addBoolean(int repetition, boolean value) {
    int start = addBlank(repetition, 1);
    array()[start] = (byte) (value ? 1 : 0);
  }

  void addBytes(int repetition, byte[] bytes, int offset, int length) {
    int start = addBlank(repetition, length);
    System.arraycopy(bytes, offset, array(), start, length);
  }

  /** Adds a value for the caller to fill, and returns where in {@link #array} it starts. */
  int addBlank(int repetition, int length) {
    repeatAt(repetition);
    return values().add(length);
  }

  /** Appends the values of a range of slots as ids, or else returns false. */
  boolean addIds(Vector vector, int from, int to) {
    if (values.width() == PlainValues.VARIABLE_WIDTH
        && values.count() == 0
        && vector instanceof BinaryVector bytes
        && ids.add(bytes, from, to)) {
      return true;
    }
    ids.moveTo(values);
    return false;
  }

  /** Tells whether the next rows of the leaf come from a file, and not from what is added here. */
  boolean isOwed() {
    return isOwed;
  }

  void setOwed(boolean owed) {
    isOwed = owed;
  }

  /** Adds an entry without a value: a null, or an empty list, at the given depth. */
  void addNull(int repetition, int definition) {
    repeatAt(repetition);
    definitions.set(entries(), definition);
    nulls++;
    countLevels();
  }

  /**
   * Begins the entries of a range of slots. The caller then notes their {@linkplain #addNulls
   * nulls}, if any, and last appends their values.
   */
  void addRepetitions(Repetitions levels, int from, int to) {
    repeats += levels.copyTo(repetitions, entries(), from, to);
    countLevels();
  }

  /** Gives a definition level to the {@code count} nulls among the entries that were begun. */
  void addNulls(Vector vector, int from, int to, int count, int definition) {
    byte[] levels = vector.levels();
    int definedAt = vector.definedAt();
    int last = to - 1;
    while (levels[last] >= definedAt) {
      last--;
    }
    int shift = entries() - from;
    definitions.set(last + shift, definition);
    byte[] stored = definitions.bytes().array();
    for (int slot = from; slot < last; slot++) {
      // A leaf's own null is one level short of a value.
      stored[slot + shift] = (byte) (definition + 1 + ((levels[slot] - definedAt) >> 31));
    }
    nulls += count;
    countLevels();
  }

  /** Returns the most that levels add to the {@link #size} with so many more entries. */
  long levelGrowth(long count, boolean withGaps) {
    long after = entries() + count;
    return (withGaps ? after - definitions.bytes().size() : 0)
        + (repetitions.exist() ? after - repetitions.bytes().size() : 0);
  }

  /** Returns how far the {@link #size} is from that at which the page ends. */
  long room() {
    return limit - size();
  }

  byte[] array() {
    return values.bytes().array();
  }

  /** Returns every value, also those that were held as ids. */
  PlainValues values() {
    ids.moveTo(values);
    return values;
  }

  int width() {
    return values.width();
  }

  /** Returns the values in the order of their first use, of which repeats may be left out. */
  PlainValues distinctValues() {
    return ids.count() > 0 ? ids.entries() : values;
  }

  /** Takes a number for each of the {@link #distinctValues}, and gives that of each value. */
  void translate(int[] numbers) {
    ids.translate(numbers);
  }

  int plainSize() {
    return values.bytes().size() + ids.plainSize();
  }

  PageLevels definitions() {
    return definitions;
  }

  PageLevels repetitions() {
    return repetitions;
  }

  int entries() {
    return values.count() + ids.count() + nulls;
  }

  int nulls() {
    return nulls;
  }

  int rows() {
    return entries() - repeats;
  }

  /** Returns about the most that the entries take in any encoding. */
  long size() {
    return plainSize() + levelBytes;
  }

  long retainedBytes() {
    return ids.retainedBytes()
        + values.bytes().capacity()
        + definitions.bytes().capacity()
        + repetitions.bytes().capacity();
  }

  /** Forgets the entries, and keeps their memory for the next page. */
  void clear() {
    values.truncate(0, 0);
    ids.clear();
    definitions.bytes().truncate(0);
    repetitions.bytes().truncate(0);
    nulls = 0;
    repeats = 0;
    levelBytes = 0;
  }

  /** Forgets the entries and frees their memory. */
  void release() {
    clear();
    values.release();
    ids.release();
    definitions.bytes().release();
    repetitions.bytes().release();
  }

  /** Begins one entry, whose value the caller then appends. */
  void repeatAt(int repetition) {
    if (repetition != 0) {
      repetitions.set(entries(), repetition);
      repeats++;
      countLevels();
    }
  }

  private void countLevels() {
    levelBytes = (long) definitions.bytes().size() + repetitions.bytes().size();
  }
}
