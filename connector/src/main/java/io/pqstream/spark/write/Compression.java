package io.pqstream.spark.write;

import io.pqstream.codec.CompressionLevels;
import io.pqstream.format.Codec;
import io.pqstream.spark.conf.Syntax;
import java.util.Map;

/** A codec and its level. */
record Compression(Codec codec, int level) {
  static final Compression DEFAULT = of(Codec.ZSTD);

  /**
   * {@code lz4} is LZ4_RAW: the format has deprecated Hadoop's framing, on which readers disagree.
   */
  static final Syntax<Codec> CODECS =
      Syntax.choice(
          "zstd, snappy, gzip, brotli, lz4_raw or none",
          Map.of(
              "zstd",
              Codec.ZSTD,
              "snappy",
              Codec.SNAPPY,
              "gzip",
              Codec.GZIP,
              "brotli",
              Codec.BROTLI,
              "lz4_raw",
              Codec.LZ4_RAW,
              "lz4raw",
              Codec.LZ4_RAW,
              "lz4",
              Codec.LZ4_RAW,
              "none",
              Codec.UNCOMPRESSED,
              "uncompressed",
              Codec.UNCOMPRESSED));

  static Compression of(Codec codec) {
    return new Compression(codec, CompressionLevels.defaultLevel(codec));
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
