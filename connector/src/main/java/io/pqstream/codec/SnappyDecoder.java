package io.pqstream.codec;

import static org.apache.parquet.format.CompressionCodec.SNAPPY;

import io.pqstream.format.LittleEndian;
import java.io.IOException;

/**
 * Parses a raw Snappy block: its length as a varint, then elements. The low two bits of an
 * element's first byte, its tag, give its kind.
 *
 * <pre>
 * llllll00            literal of l + 1 bytes; from l = 60 on, l - 59 more bytes hold that l
 * dddlll01 + 1 byte   match of l + 4 bytes, at a distance of 11 bits
 * llllll10 + 2 bytes  match of l + 1 bytes, at a distance of 16 bits
 * llllll11 + 4 bytes  match of l + 1 bytes, at a distance of 32 bits
 * </pre>
 */
final class SnappyDecoder extends Lz77Decoder {
  private static final int LITERAL = 0;
  private static final int NEAR_MATCH = 1;
  private static final int FAR_MATCH = 3;
  private static final int LONGEST_TAG_LITERAL = 60;

  // Room for the longest literal and match that one turn of the fast loop takes.
  private static final int INPUT_MARGIN = LONGEST_TAG_LITERAL + WideCopies.OVERRUN;
  private static final int OUTPUT_MARGIN = LONGEST_TAG_LITERAL + 64 + WideCopies.OVERRUN;

  /** By tag: a match's length in the low byte, and the tag's share of its distance above it. */
  private static final short[] MATCHES = matchTable();

  SnappyDecoder(CompressedInput input, int size, History history) throws IOException {
    super(input, size, history);
    start();
  }

  private static short[] matchTable() {
    short[] table = new short[256];
    for (int tag = 0; tag < table.length; tag++) {
      boolean near = (tag & 3) == NEAR_MATCH;
      table[tag] = (short) (near ? ((tag >>> 5) << 8) | (((tag >>> 2) & 7) + 4) : (tag >>> 2) + 1);
    }
    return table;
  }

  @Override
  void start() throws IOException {
    long declared = 0;
    int next = 0x80;
    for (int shift = 0; next >= 0x80; shift += 7) {
      if (shift > 28) {
        throw Damage.of(SNAPPY, "its length takes more than 5 bytes");
      }
      next = input.readByte();
      declared |= (next & 0x7FL) << shift;
    }
    if (declared != size) {
      throw Damage.wrongSize(SNAPPY, declared, size);
    }
  }

  /** Takes a literal, if there is one, and the match after it in each turn: they alternate. */
  @Override
  int decodeFast(byte[] out, int base, int position, int limit) {
    byte[] in = input.buffer;
    int from = input.position;
    int to = position;
    int inputEnd = input.limit - INPUT_MARGIN;
    int outputEnd = limit - OUTPUT_MARGIN;
    while (from < inputEnd && to < outputEnd) {
      long element = LittleEndian.getLong(in, from);
      int word = (int) element;
      if ((word & 3) == LITERAL) {
        int length = ((word & 0xFF) >>> 2) + 1;
        if (length < Long.BYTES) {
          LittleEndian.putLong(out, to, element >>> 8);
        } else if (length <= 16) {
          WideCopies.copy16(in, from + 1, out, to);
        } else if (length <= LONGEST_TAG_LITERAL) {
          System.arraycopy(in, from + 1, out, to, length);
        } else {
          break;
        }
        from += 1 + length;
        to += length;
        word = LittleEndian.getInt(in, from);
      }
      // Near and middle matches alternate at random, so no branch tells them apart: the kind is
      // also the number of distance bytes. A second literal comes out with the distance 0.
      int kind = word & 3;
      int entry = MATCHES[word & 0xFF];
      int length = entry & 0xFF;
      int distance = (entry & 0x700) | ((word >>> 8) & ~(-1 << (kind << 3)));
      if (kind == FAR_MATCH || distance > to - base) {
        break;
      }
      if (length <= distance && length <= 16) {
        WideCopies.copy16(out, to - distance, out, to);
      } else if (distance > 0) {
        WideCopies.copyMatch(out, to, distance, length);
      } else {
        break;
      }
      from += 1 + kind;
      to += length;
    }
    input.position = from;
    return to;
  }

  @Override
  boolean nextElement(int decoded) throws IOException {
    if (input.remaining() == 0) {
      return false;
    }
    int tag = input.readByte();
    int kind = tag & 3;
    if (kind == LITERAL) {
      int length = (tag >>> 2) + 1;
      literal(
          length <= LONGEST_TAG_LITERAL
              ? length
              : input.readNumber(length - LONGEST_TAG_LITERAL) + 1);
    } else {
      int entry = MATCHES[tag];
      match((entry & 0x700) | input.readNumber(kind == FAR_MATCH ? 4 : kind), entry & 0xFF);
    }
    return true;
  }
}
