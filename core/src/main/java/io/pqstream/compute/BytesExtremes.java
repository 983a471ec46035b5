package io.pqstream.compute;

import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.vector.BinaryVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Keeps the least or the greatest byte array of each group, in the order of unsigned bytes. */
public final class BytesExtremes {
  private final int sign;
  private byte[] @Nullable [] best = {};
  private long valueBytes;

  /**
   * For each entry of the current dictionary, a bit for each of the first groups that has seen it.
   */
  private long[] offered = {};

  private @Nullable Object dictionary;

  public BytesExtremes(boolean greatest) {
    this.sign = greatest ? 1 : -1;
  }

  public byte @Nullable [] of(int group) {
    return group < best.length ? best[group] : null;
  }

  public long footprint() {
    return 24L * best.length + valueBytes + (long) Long.BYTES * offered.length;
  }

  /** Adds those of some rows that are not null. */
  public void add(BinaryVector column, Groups groups, Rows rows) {
    BinaryValues entries = column.dictionary();
    if (entries != null && entries != dictionary) {
      dictionary = entries;
      offered = new long[entries.size()];
    }
    int[] numbers = rows.numbers();
    int[] ofRows = groups.ofRows();
    for (int i = 0; i < rows.count(); i++) {
      int row = numbers[i];
      if (!column.isNull(row)) {
        int id = ofRows[row] < Long.SIZE ? column.dictionaryId(row) : -1;
        if (id < 0 || (offered[id] & 1L << ofRows[row]) == 0) {
          add(groups, row, column.array(row), column.offset(row), column.length(row));
          if (id >= 0) {
            offered[id] |= 1L << ofRows[row];
          }
        }
      }
    }
  }

  /** Adds the value of one row. */
  public void add(Groups groups, int row, byte[] bytes, int start, int length) {
    int group = groups.ofRows()[row];
    if (group >= best.length) {
      best = Arrays.copyOf(best, Math.max(groups.count(), best.length / 2 * 3));
    }
    byte[] known = best[group];
    if (known == null || sign * compare(bytes, start, length, known) > 0) {
      best[group] = Arrays.copyOfRange(bytes, start, start + length);
      valueBytes += length - (known == null ? 0 : known.length);
    }
  }

  /** Most values lose on their first byte. */
  private static int compare(byte[] bytes, int start, int length, byte[] known) {
    return length > 0 && known.length > 0 && bytes[start] != known[0]
        ? Byte.compareUnsigned(bytes[start], known[0])
        : Arrays.compareUnsigned(bytes, start, start + length, known, 0, known.length);
  }
}
