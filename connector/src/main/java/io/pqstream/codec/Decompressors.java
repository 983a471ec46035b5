package io.pqstream.codec;

import io.pqstream.memory.Workspace;
import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.format.CompressionCodec;

/** Decompresses the pages of one task, whole or as streams. */
public final class Decompressors implements Closeable {
  public Decompressors(Workspace workspace) {}

  public static boolean supports(CompressionCodec codec) {
    return codec != CompressionCodec.LZO;
  }

  /** Decompresses a whole page into exactly {@code outLength} bytes. */
  public void decompress(
      CompressionCodec codec,
      byte[] in,
      int inOffset,
      int inLength,
      byte[] out,
      int outOffset,
      int outLength) {
    throw new UnsupportedOperationException();
  }

  /** Opens a page as a stream, which the caller closes. */
  public DecompressingStream open(
      CompressionCodec codec, CompressedBytes in, int uncompressedSize, int bufferSize)
      throws IOException {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
