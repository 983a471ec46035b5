package io.pqstream.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.format.ThriftStructs;
import io.pqstream.testing.ThriftFooters;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A file that is newer than the reader gives its other columns, and is never skipped. */
class NewerFilesTest {
  @TempDir Path folder;

  /** The column x has 1 and 2 from a dictionary, and then 7 and 9 in ALP. */
  private static byte[] dictionaryThenAlp() throws IOException {
    try (InputStream stored =
        NewerFilesTest.class.getResourceAsStream("dictionary_then_alp.parquet")) {
      return stored.readAllBytes();
    }
  }

  private Dataset<Row> load(Route route, byte[] file) throws IOException {
    Path path = Files.write(folder.resolve("newer.parquet"), file);
    return route.reader().option("ignoreCorruptFiles", "true").load(path.toString());
  }

  @ParameterizedTest
  @EnumSource
  void anEncodingThatTheFooterListsIsNamed(Route route) throws IOException {
    Dataset<Row> rows = load(route, dictionaryThenAlp());
    assertThat(rows.select("id").collectAsList()).hasSize(4);
    assertThatThrownBy(rows.where("x = 7")::collectAsList)
        .hasStackTraceContaining("newer.parquet")
        .hasStackTraceContaining("its column x uses the encoding ALP");
  }

  @ParameterizedTest
  @EnumSource
  void anEncodingThatOnlyAPageHasIsNamed(Route route) throws IOException {
    // Thrift drops ALP from the list.
    byte[] file = dictionaryThenAlp();
    Dataset<Row> rows =
        load(route, ThriftFooters.replace(file, ThriftStructs.toBytes(ThriftFooters.of(file))));
    assertThatThrownBy(rows::collectAsList)
        .hasStackTraceContaining("column x")
        .hasStackTraceContaining("uses the encoding ALP");
  }

  @ParameterizedTest
  @EnumSource
  void aCodecIsNamedThoughAnotherColumnWouldFallBack(Route route) throws IOException {
    byte[] file = dictionaryThenAlp();
    FileMetaData footer = ThriftFooters.of(file);
    footer.getRow_groups().get(0).getColumns().get(0).getMeta_data().setCodec(CompressionCodec.LZO);
    byte[] edited = ThriftFooters.withValues(footer, "codec", old -> old == 0 ? 12 : old);
    assertThatThrownBy(load(route, ThriftFooters.replace(file, edited))::collectAsList)
        .hasStackTraceContaining("its column x is compressed with the codec 12");
  }
}
