package io.pqstream.compute;

import io.pqstream.encoding.HybridEncoder;

/** Numbers the distinct pairs of two ids, in the order in which they appear. */
final class PairIds {
  /** While both ids fit this many bits together, a pair that is known is found without hashing. */
  private static final int MOST_BITS = 17;

  private final LongIds all = new LongIds();

  /** By a pair's bits, its id plus one. It is filled again after it has grown. */
  private int[] known = {};

  private int secondBits;

  int count() {
    return all.count();
  }

  int first(int id) {
    return (int) (all.value(id) >>> Integer.SIZE);
  }

  int second(int id) {
    return (int) all.value(id);
  }

  long footprint() {
    return all.footprint() + (long) Integer.BYTES * known.length;
  }

  /** Replaces the first id of each of some rows by its pair's. The counts bound the ids. */
  void assign(int[] firsts, int firstCount, int[] seconds, int secondCount, Rows rows) {
    int[] numbers = rows.numbers();
    int bits = HybridEncoder.bitWidth(secondCount - 1);
    int bothBits = HybridEncoder.bitWidth(firstCount - 1) + bits;
    if (bothBits > MOST_BITS) {
      for (int i = 0; i < rows.count(); i++) {
        firsts[numbers[i]] = idOf(firsts[numbers[i]], seconds[numbers[i]]);
      }
      return;
    }
    if (known.length != 1 << bothBits || secondBits != bits) {
      known = new int[1 << bothBits];
      secondBits = bits;
    }
    for (int i = hits(firsts, seconds, rows, 0);
        i < rows.count();
        i = hits(firsts, seconds, rows, i)) {
      int row = numbers[i];
      known[firsts[row] << bits | seconds[row]] = idOf(firsts[row], seconds[row]) + 1;
    }
  }

  /** Takes known pairs from an index of the rows on, and returns that of the first other. */
  private int hits(int[] firsts, int[] seconds, Rows rows, int from) {
    int[] numbers = rows.numbers();
    int count = rows.count();
    int[] ids = known;
    int bits = secondBits;
    for (int i = from; i < count; i++) {
      int row = numbers[i];
      int id = ids[firsts[row] << bits | seconds[row]];
      if (id == 0) {
        return i;
      }
      firsts[row] = id - 1;
    }
    return count;
  }

  private int idOf(int first, int second) {
    return all.idOf((long) first << Integer.SIZE | second);
  }
}
