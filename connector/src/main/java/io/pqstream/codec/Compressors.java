package io.pqstream.codec;

import io.pqstream.memory.MemoryBudget;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;

/** Compresses the pages of one task. */
public final class Compressors implements Closeable {
  public Compressors(MemoryBudget budget) {}

  public static boolean supports(CompressionCodec codec) {
    return codec != CompressionCodec.LZO && codec != CompressionCodec.LZ4;
  }

  /** Compresses one page. */
  public void compress(
      CompressionCodec codec, int level, byte[] in, int offset, int length, OutputStream out)
      throws IOException {
    throw new UnsupportedOperationException();
  }

  /** Compresses one page that lies in several heap buffers, whose positions do not move. */
  public void compress(CompressionCodec codec, int level, List<ByteBuffer> parts, OutputStream out)
      throws IOException {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
