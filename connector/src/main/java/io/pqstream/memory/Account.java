package io.pqstream.memory;

import java.io.Closeable;
import java.util.Arrays;

/** The arrays of one owner, charged to a budget. Closing releases whatever is still charged. */
public final class Account implements Closeable {
  private final MemoryBudget budget;
  private long held;

  public Account(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Returns the bytes charged now. */
  public long held() {
    return held;
  }

  /** Charges and allocates an array. */
  public byte[] allocate(int length) {
    byte[] array = budget.allocate(length);
    held += length;
    return array;
  }

  /** Charges bytes that the owner holds in another form, until the account is closed. */
  public void charge(long bytes) {
    budget.charge(bytes);
    held += bytes;
  }

  /** Releases an array that the owner no longer refers to. */
  public void free(byte[] array) {
    release(array.length);
  }

  /** Replaces an array of this account with a copy of another length. */
  public byte[] resize(byte[] array, int length) {
    byte[] resized = budget.allocate(length, () -> Arrays.copyOf(array, length));
    held += length;
    release(array.length);
    return resized;
  }

  /** Replaces an array of this account with a copy of another length. */
  public int[] resize(int[] array, int length) {
    long bytes = (long) length * Integer.BYTES;
    int[] resized = budget.allocate(bytes, () -> Arrays.copyOf(array, length));
    held += bytes;
    release((long) array.length * Integer.BYTES);
    return resized;
  }

  /** Replaces an array of this account with a copy of another length. */
  public long[] resize(long[] array, int length) {
    long bytes = (long) length * Long.BYTES;
    long[] resized = budget.allocate(bytes, () -> Arrays.copyOf(array, length));
    held += bytes;
    release((long) array.length * Long.BYTES);
    return resized;
  }

  /**
   * Returns the length to which an array should grow for {@code needed} elements: double, but not
   * past its {@code usual} most. Beyond that, which only one large row causes, it grows by a
   * quarter.
   */
  public static int grownLength(int length, long needed, int usual) {
    long longest = Integer.MAX_VALUE - 8;
    if (needed > longest) {
      throw new HeapExhaustedException(needed, null);
    }
    long roomy = needed <= usual ? Math.min(2L * length, usual) : length + length / 4L;
    return (int) Math.max(needed, Math.min(roomy, longest));
  }

  private void release(long bytes) {
    held -= bytes;
    budget.release(bytes);
  }

  @Override
  public void close() {
    release(held);
  }
}
