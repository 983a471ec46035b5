package io.pqstream.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.github.luben.zstd.ZstdOutputStream;
import io.pqstream.format.Footer;
import io.pqstream.format.PageInfo;
import io.pqstream.format.write.DemoFooter;
import io.pqstream.format.write.Headers;
import io.pqstream.format.write.PageSummary;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * The file of the demo and the benchmarks: a column {@code payload} in a PLAIN zstd page with a
 * CRC. It is written one value at a time, where the usual writers hold the page several times over.
 *
 * <p>A page's header comes before its body but states the body's size and checksum. So the body is
 * written after a gap, and the header then goes at the end of that gap, where the footer points.
 */
public final class HugePageFile {
  /** With this many rows, the page is 1.43 GB. */
  public static final int ROWS = 233;

  public static final int VALUE_BYTES = 6_123_900;

  /** A page's size is an int. */
  static final int MOST_ROWS = Integer.MAX_VALUE / (Integer.BYTES + VALUE_BYTES);

  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
  private static final int BODY_START = Footer.MAGIC_BYTES + 64;

  private HugePageFile() {}

  /** Returns the value of a row of the page: Base64 text, which compresses to three quarters. */
  public static byte[] value(int row) {
    byte[] noise = new byte[VALUE_BYTES / 4 * 3];
    new SplittableRandom(row).nextBytes(noise);
    return Base64.getEncoder().encode(noise);
  }

  /**
   * Writes a page of {@code rows} values, {@code pages} times over, as one column chunk.
   *
   * @param progress told how many rows have been compressed
   * @return the CRC-32 of each value of the page
   */
  public static List<Long> write(Path path, int rows, int pages, IntConsumer progress)
      throws IOException {
    try (FileChannel file = FileChannel.open(path, CREATE, TRUNCATE_EXISTING, READ, WRITE)) {
      OutputStream out = Channels.newOutputStream(file);
      out.write(MAGIC);
      file.position(BODY_START);
      CheckedOutputStream body = new CheckedOutputStream(out, new CRC32());
      List<Long> checksums = writeValues(body, rows, progress);
      long end = file.position();

      int pageBytes = rows * (Integer.BYTES + VALUE_BYTES);
      PageSummary summary = new PageSummary(PageInfo.Kind.DATA_V1);
      summary.entries = rows;
      byte[] header =
          Headers.ofPage(
              summary,
              pageBytes,
              Math.toIntExact(end - BODY_START),
              (int) body.getChecksum().getValue());
      long start = (long) BODY_START - header.length;
      file.position(start);
      out.write(header);

      file.position(end);
      for (int page = 1; page < pages; page++) {
        for (long from = start; from < end; ) {
          from += file.transferTo(from, end - from, Channels.newChannel(out));
        }
      }

      long uncompressed = pages * (header.length + (long) pageBytes);
      byte[] footer = DemoFooter.toBytes((long) pages * rows, uncompressed, start, file.position());
      out.write(footer);
      out.write(littleEndian(footer.length));
      out.write(MAGIC);
      return checksums;
    }
  }

  private static List<Long> writeValues(OutputStream body, int rows, IntConsumer progress)
      throws IOException {
    OutputStream keptOpen =
        new BufferedOutputStream(body, 1 << 20) {
          @Override
          public void close() throws IOException {
            flush();
          }
        };
    List<Long> checksums = new ArrayList<>();
    try (OutputStream page = new ZstdOutputStream(keptOpen, 1)) {
      for (int row = 0; row < rows; row++) {
        byte[] value = value(row);
        page.write(littleEndian(value.length));
        page.write(value);
        CRC32 checksum = new CRC32();
        checksum.update(value);
        checksums.add(checksum.getValue());
        progress.accept(row + 1);
      }
    }
    return checksums;
  }

  private static byte[] littleEndian(int value) {
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array();
  }
}
