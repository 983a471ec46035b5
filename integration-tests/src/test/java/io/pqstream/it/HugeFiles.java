package io.pqstream.it;

import static org.apache.parquet.column.Encoding.PLAIN;
import static org.apache.parquet.column.Encoding.RLE;
import static org.apache.parquet.column.Encoding.RLE_DICTIONARY;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.encoder.BrotliOutputStream;
import com.aayushatharva.brotli4j.encoder.Encoder;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.xerial.snappy.Snappy;

/**
 * Files of {@code id} and {@code payload} with one page that is larger than the heap of the Spark
 * that reads them. The values are repetitive, so that the codec libraries get through them quickly.
 */
public final class HugeFiles {
  static final int ROWS = 140;
  static final int VALUE_BYTES = 4_000_000;

  /** Ties every value to its row. The methods that write a file return what this gives for it. */
  static final String DIGEST = "sum(crc32(payload) * (id + 1))";

  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message huge { required int32 id; required binary payload; }");

  private HugeFiles() {}

  static long plainPage(Path file, CompressionCodecName codec) throws IOException {
    return plainPage(file, codec, ROWS, VALUE_BYTES);
  }

  public static long plainPage(Path file, CompressionCodecName codec, int rows, int valueBytes)
      throws IOException {
    long[] checksums = new long[rows];
    byte[] page = values(checksums, valueBytes);
    ParquetFileWriter writer = startPayload(file, codec, rows);
    writePage(writer, 1, rows, page, codec, PLAIN);
    finish(writer);
    return digest(checksums, row -> row);
  }

  /** Writes the values as a dictionary, which the rows use in the order of {@code entryOfRow}. */
  static long dictionary(Path file, CompressionCodecName codec, IntUnaryOperator entryOfRow)
      throws IOException {
    long[] checksums = new long[ROWS];
    byte[] page = values(checksums, VALUE_BYTES);
    ParquetFileWriter writer = startPayload(file, codec, ROWS);
    writer.writeDictionaryPage(
        new DictionaryPage(BytesInput.from(compress(codec, page)), page.length, ROWS, PLAIN));
    ByteBuffer ids = ByteBuffer.allocate(1 + 2 * ROWS).put((byte) Byte.SIZE);
    for (int row = 0; row < ROWS; row++) {
      byte runOfOne = 1 << 1;
      ids.put(runOfOne).put((byte) entryOfRow.applyAsInt(row));
    }
    writePage(writer, 1, ROWS, ids.array(), codec, RLE_DICTIONARY);
    finish(writer);
    return digest(checksums, entryOfRow);
  }

  /** Uses every entry once, jumping back and forth. */
  static int scattered(int row) {
    return (row * 53 + 70) % ROWS;
  }

  private static long digest(long[] checksums, IntUnaryOperator entryOfRow) {
    long digest = 0;
    for (int row = 0; row < checksums.length; row++) {
      digest += checksums[entryOfRow.applyAsInt(row)] * (row + 1);
    }
    return digest;
  }

  /** Each value repeats a phrase of its own, stamped with its position. */
  private static byte[] values(long[] checksums, int valueBytes) {
    ByteBuffer page = littleEndian(checksums.length * (Integer.BYTES + valueBytes));
    byte[] phrase = new byte[1996];
    for (int row = 0; row < checksums.length; row++) {
      new Random(row).nextBytes(phrase);
      int start = page.putInt(valueBytes).position();
      while (page.position() < start + valueBytes) {
        page.putInt(page.position()).put(phrase);
      }
      CRC32 checksum = new CRC32();
      checksum.update(page.array(), start, valueBytes);
      checksums[row] = checksum.getValue();
    }
    return page.array();
  }

  private static ParquetFileWriter startPayload(Path file, CompressionCodecName codec, int rows)
      throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    HadoopOutputFile output =
        HadoopOutputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), hadoop);
    ParquetFileWriter writer =
        new ParquetFileWriter(output, SCHEMA, ParquetFileWriter.Mode.CREATE, 0, 0, 64, 64, true);
    writer.start();
    writer.startBlock(rows);
    ByteBuffer ids = littleEndian(rows * Integer.BYTES);
    for (int row = 0; row < rows; row++) {
      ids.putInt(row);
    }
    writer.startColumn(SCHEMA.getColumns().get(0), rows, codec);
    writePage(writer, 0, rows, ids.array(), codec, PLAIN);
    writer.endColumn();
    writer.startColumn(SCHEMA.getColumns().get(1), rows, codec);
    return writer;
  }

  private static void writePage(
      ParquetFileWriter writer,
      int column,
      int rows,
      byte[] page,
      CompressionCodecName codec,
      Encoding encoding)
      throws IOException {
    ColumnDescriptor descriptor = SCHEMA.getColumns().get(column);
    Statistics<?> none = Statistics.getBuilderForReading(descriptor.getPrimitiveType()).build();
    BytesInput stored = BytesInput.from(compress(codec, page));
    writer.writeDataPage(rows, page.length, stored, none, rows, RLE, RLE, encoding);
  }

  private static void finish(ParquetFileWriter writer) throws IOException {
    writer.endColumn();
    writer.endBlock();
    writer.end(Map.of());
  }

  private static byte[] compress(CompressionCodecName codec, byte[] page) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    return switch (codec) {
      case UNCOMPRESSED -> page;
      case SNAPPY -> Snappy.compress(page);
      case LZ4_RAW -> LZ4Factory.fastestInstance().fastCompressor().compress(page);
      case LZ4 -> {
        byte[] block = compress(CompressionCodecName.LZ4_RAW, page);
        ByteBuffer hadoopFrame = ByteBuffer.allocate(2 * Integer.BYTES + block.length);
        yield hadoopFrame.putInt(page.length).putInt(block.length).put(block).array();
      }
      case ZSTD -> through(new ZstdOutputStream(out, 1), out, page);
      case GZIP -> through(new FastGzip(out), out, page);
      case BROTLI -> {
        Brotli4jLoader.ensureAvailability();
        Encoder.Parameters fast = new Encoder.Parameters().setQuality(1);
        yield through(new BrotliOutputStream(out, fast, 1 << 20), out, page);
      }
      default -> throw new IllegalArgumentException(codec.name());
    };
  }

  private static byte[] through(OutputStream compressor, ByteArrayOutputStream out, byte[] page)
      throws IOException {
    try (compressor) {
      compressor.write(page);
    }
    return out.toByteArray();
  }

  private static ByteBuffer littleEndian(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, 1 << 16);
      def.setLevel(1);
    }
  }
}
