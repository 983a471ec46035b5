package io.pqstream.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.github.luben.zstd.ZstdOutputStream;
import io.pqstream.format.Footer;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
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
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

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
      ByteArrayOutputStream header = new ByteArrayOutputStream();
      Util.writePageHeader(
          new PageHeader(PageType.DATA_PAGE, pageBytes, Math.toIntExact(end - BODY_START))
              .setCrc((int) body.getChecksum().getValue())
              .setData_page_header(
                  new DataPageHeader(rows, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
          header);
      long start = (long) BODY_START - header.size();
      file.position(start);
      header.writeTo(out);

      file.position(end);
      for (int page = 1; page < pages; page++) {
        for (long from = start; from < end; ) {
          from += file.transferTo(from, end - from, Channels.newChannel(out));
        }
      }

      long uncompressed = pages * (header.size() + (long) pageBytes);
      ByteArrayOutputStream footer = new ByteArrayOutputStream();
      Util.writeFileMetaData(
          metadata((long) pages * rows, uncompressed, start, file.position()), footer);
      footer.writeTo(out);
      out.write(littleEndian(footer.size()));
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

  private static FileMetaData metadata(long rows, long uncompressed, long start, long end) {
    ColumnMetaData chunk =
        new ColumnMetaData(
            Type.BYTE_ARRAY,
            List.of(Encoding.PLAIN),
            List.of("payload"),
            CompressionCodec.ZSTD,
            rows,
            uncompressed,
            end - start,
            start);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("demo").setNum_children(1),
            new SchemaElement("payload")
                .setType(Type.BYTE_ARRAY)
                .setRepetition_type(FieldRepetitionType.REQUIRED));
    List<ColumnChunk> chunks = List.of(new ColumnChunk(start).setMeta_data(chunk));
    return new FileMetaData(1, schema, rows, List.of(new RowGroup(chunks, uncompressed, rows)))
        .setCreated_by("pqstream-demo version 1.0.0 (build none)");
  }

  private static byte[] littleEndian(int value) {
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array();
  }
}
