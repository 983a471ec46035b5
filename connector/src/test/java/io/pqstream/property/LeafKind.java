package io.pqstream.property;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.parquet.io.api.Binary;

/**
 * A type of leaf that Spark reads, and how to draw its values, awkward ones among them.
 *
 * @param declaration the leaf in parquet-java's schema syntax, with {@code %s} for its name
 */
record LeafKind(String declaration, Function<Draw, Object> values) {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  static final LeafKind INT = new LeafKind("int32 %s", draw -> (int) signed(draw, 32));
  static final LeafKind STRING = new LeafKind("binary %s (STRING)", LeafKind::text);

  /** Draws a kind. Only if {@code lawless} does it have invalid UTF-8 or negative zeros. */
  static LeafKind draw(Draw draw, boolean lawless) {
    return switch (draw.nextInt(12)) {
      case 0 -> INT;
      case 1 -> new LeafKind("int64 %s", d -> signed(d, 64));
      case 2, 3 -> STRING;
      case 4 ->
          draw.oneOf(
              new LeafKind("boolean %s", Draw::nextBoolean),
              new LeafKind("int32 %s (INT_8)", d -> (int) signed(d, 8)),
              new LeafKind("int32 %s (INT_16)", d -> (int) signed(d, 16)));
      case 5 ->
          draw.oneOf(
              new LeafKind("int32 %s (UINT_8)", d -> (int) signed(d, 8) & 0xFF),
              new LeafKind("int32 %s (UINT_16)", d -> (int) signed(d, 16) & 0xFFFF),
              new LeafKind("int32 %s (UINT_32)", d -> (int) signed(d, 32)),
              new LeafKind("int64 %s (UINT_64)", d -> signed(d, 64)));
      case 6, 7 -> floating(draw, lawless ? -0.0 : 0.0);
      case 8 -> decimal(draw);
      case 9, 10 -> time(draw);
      default -> {
        int width = draw.oneOf(1, 5, 16, 70);
        yield draw.oneOf(
            new LeafKind(lawless ? "binary %s (STRING)" : "binary %s", LeafKind::blob),
            new LeafKind("binary %s", LeafKind::blob),
            new LeafKind("fixed_len_byte_array(" + width + ") %s", d -> binary(d.bytes(width))));
      }
    };
  }

  private static LeafKind floating(Draw draw, double otherZero) {
    boolean withNaN = draw.nextBoolean();
    Function<Draw, Double> values =
        d -> {
          if (d.oneIn(5)) {
            return d.oneOf(
                0.0, otherZero, 1 / 0.0, -1 / 0.0, withNaN ? Double.NaN : Double.MIN_VALUE);
          }
          return d.nextBoolean() ? d.nextInt(-9, 9) / 2.0 : d.nextGaussian() * 1e6;
        };
    return draw.nextBoolean()
        ? new LeafKind("double %s", values::apply)
        : new LeafKind("float %s", d -> values.apply(d).floatValue());
  }

  private static LeafKind decimal(Draw draw) {
    int precision = draw.oneOf(1, 5, 9, 10, 18, 19, 25, 38);
    String rest = " %s (DECIMAL(" + precision + "," + draw.nextInt(precision + 1) + "))";
    BigInteger limit = BigInteger.TEN.pow(precision);
    Function<Draw, BigInteger> unscaled =
        d -> {
          BigInteger size =
              d.oneIn(10) ? limit.subtract(BigInteger.ONE) : new BigInteger(d.nextInt(128), d);
          return d.nextBoolean() ? size.mod(limit) : size.mod(limit).negate();
        };
    if (precision <= 18 && draw.nextBoolean()) {
      return precision <= 9 && draw.nextBoolean()
          ? new LeafKind("int32" + rest, d -> unscaled.apply(d).intValue())
          : new LeafKind("int64" + rest, d -> unscaled.apply(d).longValue());
    }
    int width = limit.bitLength() / 8 + 1;
    // Spark 3.5 cannot read a short decimal from a BYTE_ARRAY.
    return precision > 18 && draw.oneIn(3)
        ? new LeafKind("binary" + rest, d -> binary(unscaled.apply(d).toByteArray()))
        : new LeafKind(
            "fixed_len_byte_array(" + width + ")" + rest, d -> padded(unscaled.apply(d), width));
  }

  private static LeafKind time(Draw draw) {
    boolean ancient = draw.nextBoolean();
    Function<Draw, Integer> days =
        d ->
            ancient && d.oneIn(3)
                ? d.oneOf(-719_000, -141_435, -141_428, -25_570, -1, 2_932_000) + d.nextInt(6)
                : d.nextInt(-400, 21_000);
    Function<Draw, Long> micros = d -> days.apply(d) * MICROS_PER_DAY + d.nextLong(MICROS_PER_DAY);
    boolean utc = draw.nextBoolean();
    return draw.oneOf(
        new LeafKind("int32 %s (DATE)", days::apply),
        new LeafKind("int64 %s (TIMESTAMP(MICROS," + utc + "))", micros::apply),
        new LeafKind("int64 %s (TIMESTAMP(MILLIS," + utc + "))", d -> micros.apply(d) / 1000),
        new LeafKind(
            "int96 %s",
            d ->
                binary(
                    ByteBuffer.allocate(12)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(d.nextLong(MICROS_PER_DAY) * 1000)
                        .putInt(days.apply(d) + JULIAN_DAY_OF_EPOCH)
                        .array())));
  }

  /** Returns an integer of up to {@code bits}: an extreme, or one of any magnitude. */
  private static long signed(Draw draw, int bits) {
    int unused = Long.SIZE - bits;
    return draw.oneIn(10)
        ? draw.oneOf(Long.MIN_VALUE, Long.MAX_VALUE, 0L, -1L) >> unused
        : draw.nextLong() >> draw.nextInt(unused, Long.SIZE);
  }

  private static Binary text(Draw draw) {
    StringBuilder text = new StringBuilder(draw.oneOf("", "", "k", "shared-prefix/".repeat(5)));
    for (int parts = draw.nextInt(5); parts > 0; parts--) {
      text.append(
          draw.oneOf("a", "A", "b", "Z", " ", "\0", "é", "東", "ｚ", "😀", "n" + draw.nextInt(999)));
    }
    return Binary.fromString(text.toString().repeat(draw.oneIn(200) ? 300 : 1));
  }

  private static Binary blob(Draw draw) {
    byte[] bytes = draw.bytes(draw.oneIn(100) ? draw.nextInt(40_000) : draw.oneOf(0, 1, 3, 9, 70));
    if (draw.oneIn(4)) {
      Arrays.fill(bytes, draw.oneOf((byte) 0, (byte) 0xFF));
    }
    return binary(bytes);
  }

  private static Binary padded(BigInteger number, int width) {
    byte[] bytes = new byte[width];
    for (int i = 0; i < width; i++) {
      bytes[width - 1 - i] = number.shiftRight(8 * i).byteValue();
    }
    return binary(bytes);
  }

  private static Binary binary(byte[] bytes) {
    return Binary.fromConstantByteArray(bytes);
  }
}
