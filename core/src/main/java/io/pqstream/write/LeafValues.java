package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.Annotation;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.type.ColumnType;
import io.pqstream.read.vector.Vector;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;

/**
 * Stores the values of a vector as one leaf has them. Where a type has several forms, the file's
 * schema says which. Numbers are moved in bulk, and changed in the page where they need it.
 */
@FunctionalInterface
interface LeafValues {
  /** Appends the {@code count} values that are not null in a range of slots. */
  void add(Vector vector, int from, int to, int count);

  static LeafValues of(Field field, PlainValues into, ValueRules rules) {
    return switch (VectorBuilder.formOf(field)) {
      case INTS -> StoredNumbers.ofInts(field, into, rules);
      case LONGS -> StoredNumbers.ofLongs(field, into, rules);
      default -> ofBytes(field, into);
    };
  }

  private static LeafValues ofBytes(Field field, PlainValues into) {
    if (into.width() == PlainValues.VARIABLE_WIDTH) {
      return (vector, from, to, count) -> ByteArrays.of(vector).addTo(into, from, to);
    }
    return (vector, from, to, count) -> {
      ByteArrays values = ByteArrays.of(vector);
      for (int slot = from; slot < to; slot++) {
        if (!vector.isNull(slot)) {
          addFixed(field, values.view(slot), into);
        }
      }
    };
  }

  /** Appends one value to a leaf of fixed width. */
  @SuppressWarnings("ByteBufferBackingArray") // The value wraps its array.
  static void addFixed(Field field, ByteBuffer value, PlainValues into) {
    int width = into.width();
    int start = into.add(width);
    byte[] array = into.bytes().array();
    if (field.type() == ColumnType.Simple.STRING
        && field.node().annotation() == Annotation.Simple.UUID) {
      UUID uuid = UUID.fromString(StandardCharsets.UTF_8.decode(value).toString());
      ByteBuffer.wrap(array, start, width)
          .putLong(uuid.getMostSignificantBits())
          .putLong(uuid.getLeastSignificantBits());
      return;
    }
    byte[] bytes = value.array();
    int from = value.position();
    int length = value.remaining();
    int padding = 0;
    if (field.type() instanceof ColumnType.Decimal) {
      // Bytes in front that only repeat the sign are added or dropped.
      byte sign = (byte) (length == 0 ? 0 : bytes[from] >> 7);
      while (length > width && bytes[from] == sign && bytes[from + 1] >> 7 == sign) {
        from++;
        length--;
      }
      padding = Math.max(0, width - length);
      Arrays.fill(array, start, start + padding, sign);
    }
    requireWidth(field.node(), padding + length);
    System.arraycopy(bytes, from, array, start + padding, length);
  }

  static void requireWidth(SchemaNode leaf, int length) {
    if (length != leaf.fixedWidth()) {
      throw new IllegalArgumentException(
          "Column %s takes values of %s bytes, and one has %s"
              .formatted(leaf, leaf.fixedWidth(), length));
    }
  }
}
