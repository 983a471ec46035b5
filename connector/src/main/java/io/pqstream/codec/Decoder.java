package io.pqstream.codec;

import io.pqstream.io.ByteStream;
import java.io.Closeable;
import java.io.IOException;

/**
 * The uncompressed bytes of one codec's data. It ends where that data ends: {@link PageStream}
 * compares the length with the page header's, and releases what the decoder charged.
 */
interface Decoder extends ByteStream, Closeable {
  /** Frees native memory and spill files. It is called once. */
  @Override
  default void close() throws IOException {}
}
