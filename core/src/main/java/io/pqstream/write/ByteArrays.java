package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.Vector;
import java.nio.ByteBuffer;

/** The values of a vector of byte arrays, wherever they lie. None of this holds for a null slot. */
interface ByteArrays {
  static ByteArrays of(Vector vector) {
    return vector instanceof ByteArrays own ? own : new Scanned((BinaryVector) vector);
  }

  int length(int slot);

  /** Returns a value in a buffer that has an array, and is valid as long as the vector. */
  ByteBuffer view(int slot);

  /** Returns at least the sum of the lengths of the values in a range of slots. */
  long totalLength(int from, int to);

  /** Appends the values in a range of slots to those of a BYTE_ARRAY leaf, leaving out nulls. */
  void addTo(PlainValues values, int from, int to);

  /** The reader's vector. */
  record Scanned(BinaryVector vector) implements ByteArrays {
    @Override
    public int length(int slot) {
      return vector.length(slot);
    }

    @Override
    public ByteBuffer view(int slot) {
      return ByteBuffer.wrap(vector.array(slot), vector.offset(slot), vector.length(slot));
    }

    @Override
    public long totalLength(int from, int to) {
      if (vector.nullCount() == 0) {
        return vector.totalLength(from, to);
      }
      long total = 0;
      for (int slot = from; slot < to; slot++) {
        total += vector.isNull(slot) ? 0 : vector.length(slot);
      }
      return total;
    }

    @Override
    public void addTo(PlainValues values, int from, int to) {
      for (int slot = from; slot < to; slot++) {
        if (!vector.isNull(slot)) {
          values.add(vector.array(slot), vector.offset(slot), vector.length(slot));
        }
      }
    }
  }
}
