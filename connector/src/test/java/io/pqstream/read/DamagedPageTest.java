package io.pqstream.read;

import static io.pqstream.read.SampleFile.ONE_PAGE;
import static io.pqstream.read.SampleFile.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.format.CorruptFileException;
import io.pqstream.read.page.Checksums;
import java.io.IOException;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damage in a page is found, and named with its place. */
class DamagedPageTest {
  private static final int STREAMING = 256 << 10;

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, false, 262144", "UNCOMPRESSED, false, 33554432", "ZSTD, false, 262144",
    "SNAPPY, false, 262144", "SNAPPY, false, 33554432", "SNAPPY, true, 262144",
    "SNAPPY, true, 33554432"
  })
  void namesTheChecksumAndThePlace(CompressionCodecName codec, boolean dictionary, long budget) {
    SampleScan scan = new SampleScan(damaged(codec, dictionary), "payload string").budget(budget);

    assertThatThrownBy(scan::run)
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll("sample.parquet, row group 0, column payload", "page", "checksum");
  }

  @Test
  void aStreamedPageYieldsRowsBeforeItsChecksumIsKnownUnlessAskedNotTo() {
    byte[] file = damaged(CompressionCodecName.UNCOMPRESSED, false);
    SampleScan late = new SampleScan(file, "payload string").budget(STREAMING);
    SampleScan first =
        new SampleScan(file, "payload string")
            .budget(STREAMING)
            .options(with(Checksums.VERIFY_FIRST));

    assertThatThrownBy(late::run).hasMessageContaining("checksum");
    assertThatThrownBy(first::run).hasMessageContaining("checksum");
    assertThat(late.rows).isNotEmpty();
    assertThat(first.rows).isEmpty();
  }

  @Test
  void checksumsCanBeIgnored() throws IOException {
    byte[] file = damaged(CompressionCodecName.UNCOMPRESSED, false);

    assertThat(new SampleScan(file, "payload string").options(with(Checksums.IGNORE)).run().rows)
        .hasSize(300);
  }

  @Test
  void namesADamagedHeader() {
    byte[] file = damaged(CompressionCodecName.SNAPPY, false);
    file[4] = (byte) 0xFF;

    assertThatThrownBy(new SampleScan(file, "payload string")::run)
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll("column payload", "page 0", "header at byte 4 is damaged");
  }

  private static ReadOptions with(Checksums checksums) {
    return new ReadOptions(4096, checksums);
  }

  private static byte[] damaged(CompressionCodecName codec, boolean dictionary) {
    byte[] file =
        SampleFile.write(
            "required binary payload (STRING);",
            w -> ONE_PAGE.apply(w).withCompressionCodec(codec).withDictionaryEncoding(dictionary),
            300,
            (group, i) -> group.add(0, text(i % 200, 3000)));
    file[file.length / 2] ^= 1;
    return file;
  }
}
