package io.pqstream.codec;

import static io.pqstream.format.Codec.SNAPPY;

import java.io.IOException;
import org.xerial.snappy.Snappy;

/** Decompresses whole Snappy pages with snappy-java. */
final class SnappyBlocks {
  private SnappyBlocks() {}

  /** Returns the size that the first bytes of a block declare. */
  static long statedSize(byte[] in, int offset, int length) {
    NativeCodec.SNAPPY.require();
    try {
      return Integer.toUnsignedLong(Snappy.uncompressedLength(in, offset, length));
    } catch (IOException e) {
      throw CodecErrors.of(SNAPPY, "it does not start with its size", e);
    }
  }

  /** Returns how many bytes it wrote. The caller has checked that both ranges are in bounds. */
  static int decompress(
      byte[] in, int inOffset, int inLength, byte[] out, int outOffset, int outLength) {
    try { // The native code writes as many bytes as the block declares, whatever the array holds.
      long declared = statedSize(in, inOffset, inLength);
      if (declared != outLength) {
        throw CodecErrors.wrongSize(SNAPPY, declared, outLength);
      }
      return Snappy.uncompress(in, inOffset, inLength, out, outOffset);
    } catch (IOException e) {
      throw CodecErrors.of(SNAPPY, "it is not a valid block of " + outLength + " bytes", e);
    }
  }
}
