package io.pqstream.spark.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.testing.SharedSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that bend the format as real writers do. Each holds one optional INT32 column. */
class WriterQuirksTest {
  /** The length of the levels, three of them set, and the ids 0, 1, 1 in a group of one bit. */
  private static final String THREE_IDS = "02000000" + "0601" + "01" + "0306";

  private final ByteArrayOutputStream data = new ByteArrayOutputStream();
  private final List<RowGroup> groups = new ArrayList<>();

  @TempDir Path folder;

  WriterQuirksTest() {
    data.writeBytes("PAR1".getBytes(StandardCharsets.US_ASCII));
  }

  @Test
  void readsAV2PageOfNullsWithoutACompressedBody() throws IOException {
    PageHeader header = new PageHeader(PageType.DATA_PAGE_V2, 0, 0);
    header.setData_page_header_v2(new DataPageHeaderV2(2, 2, 2, Encoding.PLAIN, 2, 0));
    int start = page(header, "0400");
    rowGroup(2, start).setCodec(CompressionCodec.SNAPPY);
    Parity.of(write()).assertReads("n:int", "null", "null");
  }

  @Test
  void readsALastBitPackedGroupThatIsCutShort() throws IOException {
    int start = dictionary();
    page(dataHeader(), "02000000" + "0601" + "08" + "03" + "000101");
    rowGroup(3, start);
    assertReadsThreeIds(1);
  }

  @Test
  void readsADictionaryWhoseOffsetIsZero() throws IOException {
    dictionaryGroup(chunk -> chunk.setDictionary_page_offset(0));
    assertReadsThreeIds(1);
  }

  @Test
  void readsAChunkWhoseSizeLeavesOutTheDictionaryHeader() throws IOException {
    int start = dictionary();
    int headerSize = data.size() - start - 8;
    page(dataHeader(), THREE_IDS);
    rowGroup(3, start).setTotal_compressed_size(data.size() - start - headerSize);
    assertReadsThreeIds(1);
  }

  @Test
  void readsEachRowGroupOnceDespiteWrongOffsetsAndEmptyGroups() throws IOException {
    for (int i = 0; i < 3; i++) {
      rowGroup(0, data.size()).setData_page_offset(0);
      dictionaryGroup(chunk -> {});
    }
    groups.forEach(group -> group.setFile_offset(1_000_000));
    SharedSpark.withSettings(
        Map.of("spark.sql.files.maxPartitionBytes", "64", "spark.sql.files.openCostInBytes", "0"),
        () -> assertReadsThreeIds(3));
  }

  @Test
  void readsAPageHeaderWithSixteenMegabytesOfStatistics() throws IOException {
    int start = dictionary();
    PageHeader header = dataHeader();
    header
        .getData_page_header()
        .setStatistics(new Statistics().setMin(new byte[8 << 20]).setMax(new byte[8 << 20]));
    page(header, THREE_IDS);
    rowGroup(3, start);
    assertReadsThreeIds(1);
    assertThat(Files.size(folder.resolve("f"))).isGreaterThan(16 << 20);
  }

  private void assertReadsThreeIds(int times) throws IOException {
    String[] rows = "7 9 9 ".repeat(times).trim().split(" ", -1);
    Parity.of(write()).assertReads("n:int", rows);
  }

  private void dictionaryGroup(Consumer<ColumnMetaData> edit) throws IOException {
    int start = dictionary();
    page(dataHeader(), THREE_IDS);
    edit.accept(rowGroup(3, start));
  }

  /** Writes a dictionary of 7 and 9, and returns where it starts. */
  private int dictionary() throws IOException {
    PageHeader header = new PageHeader(PageType.DICTIONARY_PAGE, 0, 0);
    header.setDictionary_page_header(new DictionaryPageHeader(2, Encoding.PLAIN));
    return page(header, "0700000009000000");
  }

  private static PageHeader dataHeader() {
    return new PageHeader(PageType.DATA_PAGE, 0, 0)
        .setData_page_header(
            new DataPageHeader(3, Encoding.RLE_DICTIONARY, Encoding.RLE, Encoding.RLE));
  }

  private int page(PageHeader header, String hex) throws IOException {
    int start = data.size();
    byte[] body = HexFormat.of().parseHex(hex);
    header.setCompressed_page_size(body.length).setUncompressed_page_size(body.length);
    Util.writePageHeader(header, data);
    data.write(body);
    return start;
  }

  /** Ends a row group whose pages began at {@code start}. */
  private ColumnMetaData rowGroup(int rows, int start) {
    int size = data.size() - start;
    ColumnMetaData chunk =
        new ColumnMetaData(
            Type.INT32,
            List.of(Encoding.PLAIN, Encoding.RLE, Encoding.RLE_DICTIONARY),
            List.of("n"),
            CompressionCodec.UNCOMPRESSED,
            rows,
            size,
            size,
            start);
    groups.add(new RowGroup(List.of(new ColumnChunk(start).setMeta_data(chunk)), size, rows));
    return chunk;
  }

  private Path write() throws IOException {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("root").setNum_children(1),
            new SchemaElement("n")
                .setType(Type.INT32)
                .setRepetition_type(FieldRepetitionType.OPTIONAL));
    long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
    return ExampleFile.finish(
        folder.resolve("f"), data.toByteArray(), new FileMetaData(1, schema, rows, groups));
  }
}
