package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.memory.Account;
import org.apache.spark.unsafe.Platform;

/**
 * The entries of one leaf since its last page ended. Adding one only appends it. Dictionaries,
 * statistics and encodings wait for the end of the page, where each is one tight loop.
 *
 * <p>Every method that adds an entry takes its repetition level first: 0 starts a row.
 */
final class OpenPage {
  private final PlainValues values;
  private final PageLevels definitions;
  private final PageLevels repetitions;
  private int nulls;

  /** The entries that do not start a row. */
  private int repeats;

  /** The levels that are stored, at a byte each, which is no less than they take encoded. */
  private long levelBytes;

  OpenPage(SchemaNode leaf, Account account) {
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

  /** Copies a value from memory that is addressed as {@link Platform} does. */
  void addBytes(int repetition, Object base, long address, int length) {
    int start = addBlank(repetition, length);
    Platform.copyMemory(base, address, array(), (long) Platform.BYTE_ARRAY_OFFSET + start, length);
  }

  void addBytes(int repetition, byte[] value) {
    addBytes(repetition, value, Platform.BYTE_ARRAY_OFFSET, value.length);
  }

  /** Adds a value for the caller to fill, and returns where in {@link #array} it starts. */
  int addBlank(int repetition, int length) {
    repeatAt(repetition);
    return values.add(length);
  }

  /** Adds an entry without a value: a null, or an empty list, at the given depth. */
  void addNull(int repetition, int definition) {
    repeatAt(repetition);
    definitions.set(entries(), definition);
    nulls++;
    countLevels();
  }

  byte[] array() {
    return values.bytes().array();
  }

  PlainValues values() {
    return values;
  }

  PageLevels definitions() {
    return definitions;
  }

  PageLevels repetitions() {
    return repetitions;
  }

  int entries() {
    return values.count() + nulls;
  }

  int nulls() {
    return nulls;
  }

  int rows() {
    return entries() - repeats;
  }

  /** Returns about the most that the entries take in any encoding. */
  long size() {
    return values.bytes().size() + levelBytes;
  }

  long retainedBytes() {
    return (long) values.bytes().capacity()
        + definitions.bytes().capacity()
        + repetitions.bytes().capacity();
  }

  /** Forgets the entries, and keeps their memory for the next page. */
  void clear() {
    values.truncate(0, 0);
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
    definitions.bytes().release();
    repetitions.bytes().release();
  }

  private void repeatAt(int repetition) {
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
