package io.pqstream.benchmarks.data;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
 * Writes a file whose one column, {@code payload}, has all its values in one PLAIN zstd page with a
 * CRC. It streams, where the usual writers need several times the page in memory.
 */
public final class HugePageFile {
  /** With this many rows, the page is 1.43 GB. */
  public static final int ROWS = 233;

  public static final int VALUE_BYTES = 6_123_900;

  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

  private HugePageFile() {}

  public static byte[] value(int row) {
    return Payloads.base64(row, VALUE_BYTES);
  }

  /**
   * Writes a page of {@code rows} values, {@code pages} times over, as one column chunk.
   *
   * @param progress told how many rows have been compressed
   */
  public static void write(Path file, int rows, int pages, IntConsumer progress)
      throws IOException {
    // The header comes first and states the body's size and CRC.
    Path body = file.resolveSibling(file.getFileName() + ".body");
    try (OutputStream out = Files.newOutputStream(file)) {
      int crc = writeBody(body, rows, progress);
      int size = Math.multiplyExact(rows, Integer.BYTES + VALUE_BYTES);
      long stored = Files.size(body);
      ByteArrayOutputStream header = new ByteArrayOutputStream();
      Util.writePageHeader(
          new PageHeader(PageType.DATA_PAGE, size, Math.toIntExact(stored))
              .setCrc(crc)
              .setData_page_header(
                  new DataPageHeader(rows, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
          header);
      out.write(MAGIC);
      for (int page = 0; page < pages; page++) {
        header.writeTo(out);
        Files.copy(body, out);
      }
      long headers = (long) pages * header.size();
      writeFooter(
          out, (long) pages * rows, headers + (long) pages * size, headers + pages * stored);
    } finally {
      Files.deleteIfExists(body);
    }
  }

  private static int writeBody(Path body, int rows, IntConsumer progress) throws IOException {
    CRC32 crc = new CRC32();
    try (OutputStream out =
        new ZstdOutputStream(new CheckedOutputStream(Files.newOutputStream(body), crc), 1)) {
      for (int row = 0; row < rows; row++) {
        out.write(littleEndian(VALUE_BYTES));
        out.write(value(row));
        progress.accept(row + 1);
      }
    }
    return (int) crc.getValue();
  }

  private static void writeFooter(OutputStream out, long rows, long size, long stored)
      throws IOException {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("schema").setNum_children(1),
            new SchemaElement("payload")
                .setType(Type.BYTE_ARRAY)
                .setRepetition_type(FieldRepetitionType.REQUIRED));
    ColumnMetaData column =
        new ColumnMetaData(
            Type.BYTE_ARRAY,
            List.of(Encoding.PLAIN),
            List.of("payload"),
            CompressionCodec.ZSTD,
            rows,
            size,
            stored,
            MAGIC.length);
    RowGroup group = new RowGroup(List.of(new ColumnChunk(0).setMeta_data(column)), size, rows);
    ByteArrayOutputStream footer = new ByteArrayOutputStream();
    Util.writeFileMetaData(
        new FileMetaData(1, schema, rows, List.of(group))
            .setCreated_by("pqstream-benchmarks version 1.0.0 (build none)"),
        footer);
    footer.writeTo(out);
    out.write(littleEndian(footer.size()));
    out.write(MAGIC);
  }

  private static byte[] littleEndian(int value) {
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array();
  }
}
