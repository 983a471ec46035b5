package io.pqstream.property;

import io.pqstream.spark.write.InMemoryOutputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/**
 * How parquet-java lays a table out. Its second version brings V2 pages and the delta encodings.
 *
 * @param dictionaryBytes zero for no dictionaries; small ones are given up in mid-chunk
 */
record JavaLayout(
    CompressionCodecName codec,
    WriterVersion version,
    int dictionaryBytes,
    int pageBytes,
    int pageRows,
    int rowGroupBytes,
    boolean splitsByteStreams,
    boolean bloomFilters) {
  /** What every Spark reads without trouble. */
  static final JavaLayout PLAIN =
      new JavaLayout(
          CompressionCodecName.UNCOMPRESSED,
          WriterVersion.PARQUET_1_0,
          0,
          1 << 20,
          20_000,
          1 << 30,
          false,
          false);

  private static final Configuration HADOOP = new Configuration();

  static Arbitrary<JavaLayout> arbitrary() {
    return Combinators.combine(
            Arbitraries.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW", "LZ4")
                .map(CompressionCodecName::valueOf),
            Arbitraries.of(WriterVersion.class),
            Arbitraries.of(0, 200, 5000, 1 << 20),
            Arbitraries.of(200, 4000, 1 << 20),
            Arbitraries.of(13, 100, 1000, 20_000),
            Arbitraries.of(20_000, 200_000, 1 << 30),
            Arbitraries.of(false, true),
            Arbitraries.of(false, true))
        .as(JavaLayout::new);
  }

  Path write(Table table, Path file) throws IOException {
    return write(table.schema(), table.rows(), file);
  }

  /** Writes the schema and rows of another Parquet file. */
  Path copy(Path source, Path file) throws IOException {
    var input = HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(source.toUri()), HADOOP);
    try (ParquetFileReader reader = ParquetFileReader.open(input)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      List<Group> rows = new ArrayList<>();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        Stream.generate(records::read).limit(pages.getRowCount()).forEachOrdered(rows::add);
      }
      return write(schema, rows, file);
    }
  }

  private Path write(MessageType schema, List<Group> rows, Path file) throws IOException {
    InMemoryOutputFile out = new InMemoryOutputFile();
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(out)
            .withConf(HADOOP)
            .withType(schema)
            .withCompressionCodec(codec)
            .withWriterVersion(version)
            .withDictionaryEncoding(dictionaryBytes > 0)
            .withDictionaryPageSize(Math.max(64, dictionaryBytes))
            .withPageSize(pageBytes)
            .withPageRowCountLimit(pageRows)
            .withMinRowCountForPageSizeCheck(7)
            .withRowGroupSize((long) rowGroupBytes)
            .withByteStreamSplitEncoding(splitsByteStreams);
    if (bloomFilters) {
      schema.getPaths().forEach(path -> builder.withBloomFilterNDV(String.join(".", path), 2000));
    }
    try (ParquetWriter<Group> writer = builder.build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    return Files.write(file, out.toByteArray());
  }
}
