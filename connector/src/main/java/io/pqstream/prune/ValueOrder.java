package io.pqstream.prune;

import io.pqstream.format.Annotation;
import io.pqstream.format.Annotation.Simple;
import io.pqstream.format.LittleEndian;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How the format orders the values of a leaf, and so which {@link Value} stands for each. */
public enum ValueOrder {
  BOOLEAN,
  /** An INT32 or INT64, whatever it counts. */
  SIGNED,
  UNSIGNED,
  /** FLOAT16, FLOAT and DOUBLE, by {@link FloatRank}. */
  FLOATING,
  /** A decimal in a byte array: two's complement, most significant byte first. */
  BIG_ENDIAN,
  BYTES,
  /** INT96, intervals, shapes, and annotations that are unknown or do not suit the type. */
  UNDEFINED;

  public static ValueOrder of(SchemaNode leaf) {
    Annotation annotation = leaf.annotation();
    boolean plain = annotation == Simple.NONE;
    return switch (leaf.type()) {
      case BOOLEAN -> plain ? BOOLEAN : UNDEFINED;
      case FLOAT, DOUBLE -> plain ? FLOATING : UNDEFINED;
      case INT32, INT64 -> {
        if (annotation instanceof Annotation.Int integer) {
          yield integer.signed() ? SIGNED : UNSIGNED;
        }
        yield plain || annotation == Simple.DATE || !(annotation instanceof Simple)
            ? SIGNED
            : UNDEFINED;
      }
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> {
        if (annotation instanceof Simple simple) {
          yield switch (simple) {
            case NONE, STRING, ENUM, JSON, BSON, UUID -> BYTES;
            case FLOAT16 -> leaf.fixedWidth() == Short.BYTES ? FLOATING : UNDEFINED;
            default -> UNDEFINED;
          };
        }
        yield annotation instanceof Annotation.Decimal ? BIG_ENDIAN : UNDEFINED;
      }
      case INT96 -> UNDEFINED;
    };
  }

  /** Reads a bound from statistics, leaving the shared buffer as it is. Null if it is no value. */
  @Nullable Value decode(SchemaNode leaf, ByteBuffer bound) {
    byte[] bytes = new byte[bound.remaining()];
    bound.get(bound.position(), bytes);
    return decode(leaf, bytes, 0, bytes.length);
  }

  /** Reads a PLAIN value that has no length prefix, or returns null if it is none of this leaf. */
  @Nullable Value decode(SchemaNode leaf, byte[] bytes, int offset, int length) {
    int width = leaf.type() == PhysicalType.BOOLEAN ? 1 : leaf.fixedWidth();
    // Only strings remain bounds when they are cut short.
    if (this != BYTES && (length == 0 || (width > 0 && length != width))) {
      return null;
    }
    return switch (this) {
      case BOOLEAN -> (bytes[offset] & ~1) == 0 ? Value.of(bytes[offset]) : null;
      case SIGNED -> Value.of(integer(bytes, offset, length));
      case UNSIGNED -> {
        BigInteger signed = BigInteger.valueOf(integer(bytes, offset, length));
        yield new Value.Whole(
            signed.signum() < 0 ? signed.add(BigInteger.ONE.shiftLeft(8 * length)) : signed);
      }
      case FLOATING -> Value.ofFloating(floating(bytes, offset, length));
      case BIG_ENDIAN -> new Value.Whole(new BigInteger(bytes, offset, length));
      case BYTES -> new Value.Bytes(Arrays.copyOfRange(bytes, offset, offset + length));
      case UNDEFINED -> null;
    };
  }

  private static long integer(byte[] bytes, int offset, int length) {
    return length == Integer.BYTES
        ? LittleEndian.getInt(bytes, offset)
        : LittleEndian.getLong(bytes, offset);
  }

  private static double floating(byte[] bytes, int offset, int length) {
    if (length == Double.BYTES) {
      return Double.longBitsToDouble(LittleEndian.getLong(bytes, offset));
    }
    if (length == Float.BYTES) {
      return Float.intBitsToFloat(LittleEndian.getInt(bytes, offset));
    }
    int exponent = (bytes[offset + 1] >> 2) & 0x1F;
    int fraction = ((bytes[offset + 1] & 3) << 8) | (bytes[offset] & 0xFF);
    double magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((double) fraction, -24);
          case 0x1F -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb((double) (fraction | 0x400), exponent - 25);
        };
    return bytes[offset + 1] < 0 ? -magnitude : magnitude;
  }
}
