package io.pqstream.benchmarks.data;

import io.pqstream.benchmarks.harness.Generated;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Files with one PLAIN Snappy page in each column, which parquet-java writes without a Spark. */
public final class PlainFiles {
  private static final int TEXT_VALUE = 1 << 16;

  private PlainFiles() {}

  /** Returns a file whose page holds {@code bytes} of text. */
  public static Path text(int bytes) throws IOException {
    return Generated.once("text.parquet", path -> writeText(path, bytes));
  }

  /** Returns a file of longs, in which every column has the same sum. */
  public static Path columns(int columns, int rows) throws IOException {
    return Generated.once(
        "columns-" + columns + ".parquet", path -> writeColumns(path, columns, rows));
  }

  private static void writeText(Path path, int bytes) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { required binary text; }");
    byte[] text = Payloads.text(1, bytes);
    try (ParquetWriter<Group> writer = open(path, schema, 2 * bytes)) {
      for (int start = 0; start < bytes; start += TEXT_VALUE) {
        Binary value =
            Binary.fromConstantByteArray(text, start, Math.min(TEXT_VALUE, bytes - start));
        writer.write(new SimpleGroup(schema).append("text", value));
      }
    }
  }

  private static void writeColumns(Path path, int columns, int rows) throws IOException {
    StringBuilder fields = new StringBuilder();
    for (int column = 0; column < columns; column++) {
      fields.append("optional int64 c").append(column).append(';');
    }
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    try (ParquetWriter<Group> writer = open(path, schema, 1 << 20)) {
      for (int row = 0; row < rows; row++) {
        Group group = new SimpleGroup(schema);
        for (int column = 0; column < columns; column++) {
          group.add(column, (row + column) % rows * 7_919L);
        }
        writer.write(group);
      }
    }
  }

  private static ParquetWriter<Group> open(Path path, MessageType schema, int pageSize)
      throws IOException {
    return ExampleParquetWriter.builder(new LocalOutputFile(path))
        .withType(schema)
        .withCompressionCodec(CompressionCodecName.SNAPPY)
        .withDictionaryEncoding(false)
        .withPageSize(pageSize)
        .withRowGroupSize(1L << 30)
        .build();
  }
}
