package io.pqstream.encoding;

import io.pqstream.format.LittleEndian;
import io.pqstream.memory.Account;

/**
 * Values in the PLAIN encoding, from which every other encoding is made. Booleans are the
 * exception: here each takes a byte.
 *
 * <p>A value is addressed by its position. The first is at 0, and each next one at {@code
 * start(position) + length(position)}.
 */
public final class PlainValues {
  /** The width of values that each have their length in front. */
  public static final int VARIABLE_WIDTH = 0;

  private final ByteBuilder bytes;
  private final int width;
  private int count;

  public PlainValues(int width, Account account) {
    this.bytes = new ByteBuilder(account);
    this.width = width;
  }

  public ByteBuilder bytes() {
    return bytes;
  }

  /** Returns the bytes of every value, or {@link #VARIABLE_WIDTH}. */
  public int width() {
    return width;
  }

  public int count() {
    return count;
  }

  public void addInt(int value) {
    bytes.writeInt(value);
    count++;
  }

  public void addLong(long value) {
    bytes.writeLong(value);
    count++;
  }

  /** Adds a value for the caller to fill, and returns where in the array its bytes start. */
  public int add(int length) {
    if (width == VARIABLE_WIDTH) {
      bytes.writeInt(length);
    }
    int start = bytes.extend(length);
    count++;
    return start;
  }

  /** Adds a copy of a value. */
  public void add(byte[] source, int offset, int length) {
    int start = add(length);
    System.arraycopy(source, offset, bytes.array(), start, length);
  }

  /** Adds {@code more} values of fixed width to be filled, and returns where they start. */
  public int extend(int more) {
    int start = bytes.extend((long) more * width);
    count += more;
    return start;
  }

  /** Adds {@code more} values that are in this encoding already. */
  public void addEncoded(byte[] source, int offset, int length, int more) {
    bytes.write(source, offset, length);
    count += more;
  }

  /** Returns where the bytes of the value at a position start. */
  public int start(int position) {
    return start(position, width);
  }

  /**
   * Like the other static methods, this is for hot loops, which keep the array and the width at
   * hand.
   */
  public static int start(int position, int width) {
    return width == VARIABLE_WIDTH ? position + Integer.BYTES : position;
  }

  public int length(int position) {
    return length(bytes.array(), position, width);
  }

  public static int length(byte[] bytes, int position, int width) {
    return width == VARIABLE_WIDTH ? LittleEndian.getInt(bytes, position) : width;
  }

  /** Returns the first eight bytes from {@code start}, with zeros after {@code length} of them. */
  public static long word(byte[] bytes, int start, int length) {
    // Two shifts, because Java takes a shift by 64 for one by 0.
    int half = Math.min(length, Long.BYTES) * Byte.SIZE / 2;
    return LittleEndian.getLong(bytes, start) & ~(-1L << half << half);
  }

  /** Returns the number at an index, of values that are four or eight bytes wide. */
  public long number(int index) {
    return number(bytes.array(), index, width);
  }

  public static long number(byte[] bytes, int index, int width) {
    return width == Long.BYTES
        ? LittleEndian.getLong(bytes, index * Long.BYTES)
        : LittleEndian.getInt(bytes, index * Integer.BYTES);
  }

  /** Keeps only the first {@code newCount} values, which end at {@code position}. */
  public void truncate(int newCount, int position) {
    count = newCount;
    bytes.truncate(position);
  }

  /** Forgets the values and frees their memory. */
  public void release() {
    count = 0;
    bytes.release();
  }
}
