package io.pqstream.spark.write;

import io.pqstream.codec.CompressionLevels;
import io.pqstream.format.Codec;
import java.util.Locale;

/** A codec and its level. */
record Compression(Codec codec, int level) {
  static final Compression DEFAULT = of(Codec.ZSTD);

  static Compression of(Codec codec) {
    return new Compression(codec, CompressionLevels.defaultLevel(codec));
  }

  /**
   * Returns the codec that a user named.
   *
   * @param source where the name was given, for the message that refuses it
   */
  static Codec parse(String name, String source) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "zstd" -> Codec.ZSTD;
      case "snappy" -> Codec.SNAPPY;
      case "gzip" -> Codec.GZIP;
      case "brotli" -> Codec.BROTLI;
      // The format has deprecated Hadoop's framing of LZ4, on which readers disagree.
      case "lz4_raw", "lz4raw", "lz4" -> Codec.LZ4_RAW;
      case "none", "uncompressed" -> Codec.UNCOMPRESSED;
      default ->
          throw new IllegalArgumentException(
              "pqstream does not accept the codec '"
                  + name
                  + "' for "
                  + source
                  + ". Use zstd, snappy, gzip, brotli, lz4_raw or none.");
    };
  }

  /** Returns this with another codec. A level means nothing to a different one, and is dropped. */
  Compression withCodec(Codec other) {
    return other == codec ? this : of(other);
  }

  Compression withLevel(int other, String source) {
    try {
      return new Compression(codec, CompressionLevels.check(codec, other));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + " (" + source + ")", e);
    }
  }
}
