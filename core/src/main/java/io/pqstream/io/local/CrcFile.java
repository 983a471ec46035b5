package io.pqstream.io.local;

import io.pqstream.format.CorruptFileException;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The hidden {@code .crc} file that Hadoop keeps beside a local file: {@code "crc\0"}, the size of
 * a chunk, then the CRC-32 of each chunk of the data, all big-endian.
 */
final class CrcFile implements Closeable {
  /** Hadoop's default is 512 bytes. */
  static final int LONGEST_CHUNK = 64 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(CrcFile.class);
  static final int MAGIC = 0x63726300;
  private static final int HEADER_BYTES = 8;
  private static final int WINDOW_BYTES = 4096;

  private final File file;
  private final FileChannel channel;
  private final CRC32 crc = new CRC32();
  private final ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES);
  private long windowStart;
  private int chunkSize;

  private CrcFile(File file) throws IOException {
    this.file = file;
    this.channel = FileChannel.open(file.toPath());
  }

  /** Opens the checksums of {@code data}. Like Hadoop, it ignores a file with a bad header. */
  static @Nullable CrcFile beside(File data) throws IOException {
    File file = new File(data.getParentFile(), "." + data.getName() + ".crc");
    if (!file.canRead()) {
      return null;
    }
    CrcFile checksums = new CrcFile(file);
    boolean usable = false;
    try {
      usable = checksums.readHeader();
    } finally {
      if (!usable) {
        checksums.close();
        LOG.warn("Ignoring {}, which does not start as a file of checksums does", file);
      }
    }
    return usable ? checksums : null;
  }

  int chunkSize() {
    return chunkSize;
  }

  /** Checks the bytes that {@code data} has left, which lie at the chunk boundary {@code start}. */
  void verify(long start, ByteBuffer data) throws IOException {
    int end = data.limit();
    long sumAt = HEADER_BYTES + start / chunkSize * Integer.BYTES;
    for (int at = 0; at < end; at += chunkSize, sumAt += Integer.BYTES) {
      crc.reset();
      crc.update(data.limit(Math.min(end, at + chunkSize)));
      if (!load(sumAt) || (int) crc.getValue() != window.getInt((int) (sumAt - windowStart))) {
        throw new CorruptFileException(
            "checksum mismatch: the bytes at "
                + (start + at)
                + " do not agree with Hadoop's checksum file "
                + file.getName());
      }
    }
  }

  private boolean readHeader() throws IOException {
    fill(0);
    if (window.limit() < HEADER_BYTES || window.getInt(0) != MAGIC) {
      return false;
    }
    chunkSize = window.getInt(Integer.BYTES);
    return chunkSize > 0 && chunkSize <= LONGEST_CHUNK;
  }

  /** Brings the sum at {@code position} into the window, unless the file ends before it. */
  private boolean load(long position) throws IOException {
    if (position < windowStart || position + Integer.BYTES > windowStart + window.limit()) {
      fill(position);
    }
    return window.limit() >= Integer.BYTES;
  }

  private void fill(long position) throws IOException {
    windowStart = position;
    window.clear();
    int count;
    do {
      count = channel.read(window, position + window.position());
    } while (count > 0 && window.position() < HEADER_BYTES);
    window.flip();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
