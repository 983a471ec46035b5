package io.pqstream.read.vector;

import io.pqstream.read.values.BinaryValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Strings, binaries, and decimals of over 18 digits. Only Spark's getters may be asked about a null
 * row.
 */
public final class BinaryVector extends FieldVector {
  private final BinaryValues values;
  private long[] references = {};
  private @Nullable UTF8String[] shared = {};

  public BinaryVector(DataType type, BinaryValues values) {
    super(type);
    this.values = values;
  }

  /** Shows values by their references, which are indexed by row. */
  public void show(long[] references) {
    this.references = references;
    this.shared = values.sharedStrings();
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

  /** Returns the id of a row's value in the {@link #dictionary}, or -1 if it is not from there. */
  public int dictionaryId(int row) {
    return references[row] < 0 ? (int) ~references[row] : -1;
  }

  /** Returns an object that stays the same for as long as the ids keep their meaning. */
  public @Nullable Object dictionary() {
    return values.dictionary();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    long id = ~references[row];
    UTF8String known = id >= 0 && id < shared.length ? shared[(int) id] : null;
    return known != null ? known : values.string(~id);
  }

  /** Hands over a long value's own array, and copies any other. */
  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    if (BinaryValues.ownsArray(references[row])) {
      return array(row);
    }
    int offset = offset(row);
    return Arrays.copyOfRange(array(row), offset, offset + length(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    int length = length(row);
    BigInteger unscaled =
        length == 0 ? BigInteger.ZERO : new BigInteger(array(row), offset(row), length);
    return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
  }
}
