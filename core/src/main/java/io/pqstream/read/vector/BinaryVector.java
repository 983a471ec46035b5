package io.pqstream.read.vector;

import io.pqstream.read.values.BinaryValues;
import org.jspecify.annotations.Nullable;

/** Strings, binaries, and decimals of over 18 digits. None of this holds for a null row. */
public final class BinaryVector extends Vector {
  private final BinaryValues values;
  private long[] references = {};

  public BinaryVector(BinaryValues values) {

    this.values = values;
  }

  /** Returns a vector that can show other rows of the same values. */
  public BinaryVector newView() {
    return new BinaryVector(values);
  }

  /** Shows values by their references, which are indexed by row. */
  public void show(long[] references) {
    this.references = references;
    changed();
  }

  public long[] references() {
    return references;
  }

  /** See {@link BinaryValues#sharedObjects}. */
  public @Nullable Object[] sharedObjects() {
    return values.sharedObjects();
  }

  /** Returns the array that holds a row's bytes, until the next batch. */
  public byte[] array(int row) {
    return values.holder(references[row]).array(values.resolve(references[row]));
  }

  public int offset(int row) {
    return BinaryValues.offset(values.resolve(references[row]));
  }

  public int length(int row) {
    return values.holder(references[row]).length(values.resolve(references[row]));
  }

  /** Returns the sum of the lengths of some rows, none of which is null. */
  public long totalLength(int from, int to) {
    BinaryValues entries = values.holder(-1);
    long[] ofEntries = entries.references();
    long total = 0;
    for (int row = from; row < to; row++) {
      long reference = references[row];
      total +=
          reference >= 0 ? values.length(reference) : entries.length(ofEntries[(int) ~reference]);
    }
    return total;
  }

  /** Returns the id of a row's value in the {@link #dictionary}, or -1 if it is not from there. */
  public int dictionaryId(int row) {
    return references[row] < 0 ? (int) ~references[row] : -1;
  }

  /** Returns an object that stays the same for as long as the ids keep their meaning. */
  public @Nullable BinaryValues dictionary() {
    return values.dictionary();
  }

  /** Tells whether a row has an array of its own, which stays valid and so may be handed over. */
  public boolean ownsArray(int row) {
    return BinaryValues.ownsArray(references[row]);
  }

  /** See {@link BinaryValues#wrap}. */
  public Object wrap(int row, BinaryValues.Wrapper wrapper) {
    return values.wrap(references[row], wrapper);
  }
}
