package io.pqstream.compute;

import java.util.function.IntPredicate;

/** Some rows of a batch, by their ascending numbers. */
public final class Rows {
  private int[] numbers = {};
  private int count;
  private boolean isAll;

  /** How many of the first numbers equal their indexes. */
  private int counted;

  public int[] numbers() {
    return numbers;
  }

  public int count() {
    return count;
  }

  /** Tells whether these are the first {@link #count} rows, so that a loop needs no numbers. */
  public boolean isAll() {
    return isAll;
  }

  /** Becomes all the rows of a batch. */
  public Rows all(int size) {
    reserve(size);
    for (; counted < size; counted++) {
      numbers[counted] = counted;
    }
    count = size;
    isAll = true;
    return this;
  }

  /** Becomes the first {@code size} of some numbers, which stay the caller's. */
  public Rows show(int[] ascending, int size) {
    numbers = ascending;
    count = size;
    counted = 0;
    isAll = false;
    return this;
  }

  /** Returns those of {@code among} in which a condition is true: that object, or else this one. */
  public Rows where(Numbers condition, Rows among) {
    return where(condition, 0, among);
  }

  /** Like {@link #where}, for the rows in which it is false or null. */
  public Rows whereNot(Numbers condition, Rows among) {
    return where(condition, 1, among);
  }

  /** Each loop writes every row and advances only past those that pass, so it has no branch. */
  private Rows where(Numbers condition, int flip, Rows among) {
    reserve(among.count);
    int[] from = among.numbers;
    int[] into = numbers;
    long[] values = condition.values();
    int kept = 0;
    if (condition.hasNulls()) {
      byte[] nulls = condition.nulls();
      for (int i = 0; i < among.count; i++) {
        int row = from[i];
        into[kept] = row;
        kept += ((int) values[row] & ~nulls[row] & 1) ^ flip;
      }
    } else {
      for (int i = 0; i < among.count; i++) {
        int row = from[i];
        into[kept] = row;
        kept += ((int) values[row] & 1) ^ flip;
      }
    }
    return keep(kept, among);
  }

  /**
   * Returns those of {@code among} in which a column is not null: that object, or else this one.
   */
  public Rows present(Numbers column, Rows among) {
    if (!column.hasNulls()) {
      return among;
    }
    reserve(among.count);
    int[] from = among.numbers;
    int[] into = numbers;
    byte[] nulls = column.nulls();
    int kept = 0;
    for (int i = 0; i < among.count; i++) {
      int row = from[i];
      into[kept] = row;
      kept += 1 - nulls[row];
    }
    return keep(kept, among);
  }

  /** Becomes those of {@code among} that a test accepts, up to the first on which it throws. */
  public void addWhile(Rows among, IntPredicate test) {
    reserve(among.count);
    count = 0;
    counted = 0;
    isAll = false;
    for (int i = 0; i < among.count; i++) {
      int row = among.numbers[i];
      if (test.test(row)) {
        numbers[count++] = row;
      }
    }
  }

  private Rows keep(int kept, Rows among) {
    count = kept;
    counted = 0;
    isAll = false;
    return kept == among.count ? among : this;
  }

  private void reserve(int size) {
    if (numbers.length < size) {
      numbers = new int[size];
      counted = 0;
    }
  }
}
