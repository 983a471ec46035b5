package io.pqstream.spark.vector;

import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.vector.BinaryVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings, binaries, and decimals of over 18 digits. */
final class BinaryView extends VectorView {
  private static final BinaryValues.Wrapper STRING = UTF8String::fromBytes;

  private final BinaryVector source;

  BinaryView(DataType type, BinaryVector source) {
    super(type, source);
    this.source = source;
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : (UTF8String) source.wrap(row, STRING);
  }

  /** Hands over a long value's own array, and copies any other. */
  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    if (source.ownsArray(row)) {
      return source.array(row);
    }
    int offset = source.offset(row);
    return Arrays.copyOfRange(source.array(row), offset, offset + source.length(row));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    int bytes = source.length(row);
    BigInteger unscaled =
        bytes == 0 ? BigInteger.ZERO : new BigInteger(source.array(row), source.offset(row), bytes);
    return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
  }
}
