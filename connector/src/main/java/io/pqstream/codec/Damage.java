package io.pqstream.codec;

import io.pqstream.format.CorruptFileException;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** The errors for damaged pages, worded alike for every codec, whole or streamed. */
final class Damage {
  private Damage() {}

  static CorruptFileException of(CompressionCodec codec, String fault) {
    return of(codec, fault, null);
  }

  static CorruptFileException of(CompressionCodec codec, String fault, @Nullable Throwable cause) {
    return new CorruptFileException("the " + codec + " data is corrupt: " + fault, cause);
  }

  static CorruptFileException truncated(CompressionCodec codec) {
    return of(codec, "it is truncated");
  }

  static CorruptFileException wrongSize(CompressionCodec codec, long actual, int declared) {
    return of(codec, "it holds " + actual + " bytes, but the page header declares " + declared);
  }

  static CorruptFileException tooLong(CompressionCodec codec, int declared) {
    return of(codec, "it holds more than the " + declared + " bytes that the page header declares");
  }
}
