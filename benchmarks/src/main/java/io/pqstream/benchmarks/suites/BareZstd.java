package io.pqstream.benchmarks.suites;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.pqstream.cli.HugePageFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Streams the huge page through zstd-jni alone. Each way returns the bytes that are values. */
final class BareZstd {
  private BareZstd() {}

  /** Decompresses into one small buffer, which never leaves the processor's cache. */
  static long intoOneBuffer(Path file) throws IOException {
    byte[] buffer = new byte[128 << 10];
    try (FirstPage page = FirstPage.open(file);
        InputStream zstd = new ZstdInputStreamNoFinalizer(page.body())) {
      long total = 0;
      while (total < page.header().getUncompressed_page_size()) {
        int count = zstd.read(buffer);
        if (count < 0) {
          throw new EOFException(file.toString());
        }
        total += count;
      }
      return total - (long) Integer.BYTES * PageSuite.ROWS;
    }
  }

  /** Decompresses each value into a new array, as any reader must that hands it to Spark. */
  static long intoNewArrays(Path file) throws IOException {
    try (FirstPage page = FirstPage.open(file);
        InputStream zstd = new ZstdInputStreamNoFinalizer(page.body())) {
      long total = 0;
      for (int row = 0; row < PageSuite.ROWS; row++) {
        byte[] value = new byte[Integer.BYTES + HugePageFile.VALUE_BYTES];
        total += zstd.readNBytes(value, 0, value.length) - Integer.BYTES;
      }
      return total;
    }
  }
}
