package io.pqstream.write;

import io.pqstream.encoding.ByteBuilder;
import io.pqstream.encoding.HybridEncoder;
import io.pqstream.memory.Account;
import java.util.Arrays;

/**
 * The definition or repetition levels of an open page. Only entries up to the last unusual one are
 * stored, so a flat column without nulls does no work for its levels.
 */
final class PageLevels {
  private final ByteBuilder levels;
  private final int max;
  private final int usual;

  PageLevels(int max, int usual, Account account) {
    this.levels = new ByteBuilder(account);
    this.max = max;
    this.usual = usual;
  }

  /** Tells whether the column has such levels at all. */
  boolean exist() {
    return max > 0;
  }

  ByteBuilder bytes() {
    return levels;
  }

  /** Sets the level of an entry past all that were set. Those in between have the usual one. */
  void set(int entry, int level) {
    int from = levels.extend(entry + 1 - levels.size());
    byte[] array = levels.array();
    Arrays.fill(array, from, entry, (byte) usual);
    array[entry] = (byte) level;
  }

  /** The same for {@code count} entries in a row. */
  void setAll(int entry, byte[] source, int offset, int count) {
    int from = levels.extend((long) entry + count - levels.size());
    Arrays.fill(levels.array(), from, entry, (byte) usual);
    System.arraycopy(source, offset, levels.array(), entry, count);
  }

  /**
   * Appends the encoded levels of {@code count} entries, and returns how many have each level.
   *
   * @param scratch see {@link HybridEncoder}
   */
  int[] encode(int count, int[] scratch, ByteBuilder out) {
    int[] histogram = new int[max + 1];
    if (levels.size() == 0) {
      histogram[usual] = count;
      HybridEncoder.encodeRepeat(usual, count, HybridEncoder.bitWidth(max), out);
      return histogram;
    }
    if (levels.size() < count) {
      set(count - 1, usual);
    }
    HybridEncoder.encode(levels.array(), count, scratch, histogram, out);
    return histogram;
  }
}
