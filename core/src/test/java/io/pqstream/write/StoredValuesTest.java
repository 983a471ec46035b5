package io.pqstream.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.codec.CompressionLevels;
import io.pqstream.format.Codec;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.memory.Workspace;
import io.pqstream.testing.ArrayFile;
import io.pqstream.write.Writing.Layout;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that the writer takes from their pages in another file. */
class StoredValuesTest {
  private static final String COLUMNS = "id bigint, blob binary";
  private static final int PAGE = 1000;
  private static final byte[] PLACEHOLDER = {};

  @TempDir Path folder;
  private long bytesCopied;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void storedAndOwnValuesMixInAnyOrderWithinTheBudget(int seed) throws IOException {
    Random random = new Random(seed);
    Layout layout = layout(Codec.UNCOMPRESSED, seed % 2 == 0 ? 400_000 : 1 << 30);
    List<byte[]> values = values(40, 20_000);
    StoredFile input = stored(file(layout, values));
    List<byte[]> expected = new ArrayList<>();
    List<Object> given = new ArrayList<>();
    // The first seeds have more runs than a column may owe.
    for (int i = 0; i < 400; i++) {
      int row = seed == 5 ? i % 40 : random.nextInt(40);
      byte[] own = random.nextBoolean() ? null : new byte[random.nextInt(2 * PAGE)];
      boolean isStored = seed < 2 || random.nextInt(seed) > 0;
      expected.add(isStored ? values.get(row) : own);
      given.add(isStored ? valueAt(input, row) : own);
    }

    WrittenFile copy = write(layout, given);

    assertThat(blobs(copy)).containsExactlyElementsOf(expected);
    long stored = given.stream().filter(StoredValue.class::isInstance).count();
    // Each page has the value, its length, and six bytes of levels.
    assertThat(bytesCopied).isEqualTo(stored * 20_010);
    assertThat(copy.footer().getRow_groups())
        .allMatch(group -> seed % 2 == 1 || group.getTotal_compressed_size() < 430_000);
  }

  @ParameterizedTest
  @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP", "LZ4_RAW"})
  void aCopyIsTheFileThatTheValuesMake(Codec codec) throws IOException {
    Layout layout = layout(codec, 1 << 30);
    byte[] original = file(layout, values(5, 3000));

    WrittenFile copy = write(layout, all(stored(original), 5));

    WrittenFile expected = new WrittenFile(Files.write(folder.resolve("in"), original));
    assertThat(copy.pages(1)).isEqualTo(expected.pages(1));
    assertThat(copy.columnIndex(1)).isEqualTo(expected.columnIndex(1));
    assertThat(copy.chunk(1).getMeta_data().getStatistics())
        .isEqualTo(expected.chunk(1).getMeta_data().getStatistics());
    assertThat(bytesCopied)
        .isEqualTo(expected.pages(1).stream().mapToLong(PageHeader::getCompressed_page_size).sum());
  }

  /** Damage that does no harm, as to the name of an encoding that no level has, may pass. */
  @ParameterizedTest
  @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "ZSTD", "GZIP"})
  void noDamagedHeaderOrBodyIsPassedOn(Codec codec) throws IOException {
    Layout layout = layout(codec, 1 << 30);
    byte[] sound = file(layout, values(3, 1500));
    WrittenFile original = new WrittenFile(Files.write(folder.resolve("in"), sound));
    List<PageHeader> headers = original.pages(1);
    PageLocation page = original.offsetIndex(1).getPage_locations().get(1);
    int end = (int) page.getOffset() + page.getCompressed_page_size();
    int body = end - headers.get(1).getCompressed_page_size();

    for (int at = (int) page.getOffset(); at < end; at += at < body + 12 ? 1 : 301) {
      for (int bit : new int[] {2, 16}) {
        byte[] damaged = sound.clone();
        damaged[at] ^= (byte) bit;
        WrittenFile copy;
        try {
          copy = write(layout, all(stored(damaged), 3));
        } catch (CorruptFileException refused) {
          assertThat(refused).hasMessageContaining("blob");
          continue;
        }
        assertThat(at).as("a damaged byte that passed").isLessThan(body);
        assertThat(copy.pages(1)).as("bit %d of byte %d", bit, at).isEqualTo(headers);
      }
    }
  }

  @Test
  void aRequiredValueIsEncodedAgainForAnOptionalColumn() throws IOException {
    Layout required =
        Writing.withSizes(
            Writing.layout(COLUMNS, "required int64 id; required binary blob;", Writing.SNAPPY),
            PAGE,
            1 << 30,
            PAGE);
    List<byte[]> values = values(3, 3000);

    WrittenFile copy = write(layout(Codec.SNAPPY, 1 << 30), all(stored(file(required, values)), 3));

    assertThat(blobs(copy)).containsExactlyElementsOf(values);
    assertThat(bytesCopied).isZero();
  }

  @Test
  void aValueOfAnotherLengthIsRefusedByAFixedColumn() throws IOException {
    StoredFile input = stored(file(layout(Codec.SNAPPY, 1 << 30), values(1, 3000)));
    String fields = "optional int64 id; optional fixed_len_byte_array(2000) blob;";

    assertThatThrownBy(() -> write(Writing.layout(COLUMNS, fields, Writing.SNAPPY), all(input, 1)))
        .hasMessage("Column blob takes values of 2000 bytes, and one has 3000");
  }

  private static Layout layout(Codec codec, long rowGroup) throws IOException {
    ColumnOptions options = ColumnOptions.of(codec, CompressionLevels.defaultLevel(codec));
    return Writing.withSizes(Writing.layout(COLUMNS, options), PAGE, rowGroup, PAGE);
  }

  /** Half of each is zeros, so that every codec has work. */
  private static List<byte[]> values(int count, int length) {
    Random random = new Random(length);
    List<byte[]> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] noise = new byte[length / 2];
      random.nextBytes(noise);
      values.add(Arrays.copyOf(noise, length));
    }
    return values;
  }

  private static byte[] file(Layout layout, List<byte[]> values) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Workspace workspace = Workspace.of(32 << 20)) {
      Writing.write(out, workspace, layout, values.size(), i -> List.of((long) i, values.get(i)));
    }
    return out.toByteArray();
  }

  private static StoredFile stored(byte[] file) throws IOException {
    return new StoredFile(Footer.read(new ArrayFile(file), file.length), () -> new ArrayFile(file));
  }

  private static StoredValue valueAt(StoredFile file, int row) {
    Footer footer = file.footer();
    int group = footer.rowGroupOf(row);
    StoredChunk chunk =
        new StoredChunk(file, group, footer.schema().leaves().get(1), /* isWorthCopying= */ true);
    long size = chunk.metadata.compressedSize() / chunk.rowCount();
    return new StoredValue(chunk, row - footer.firstRow(group), new Size(size, size));
  }

  private static List<Object> all(StoredFile file, int count) {
    return IntStream.range(0, count).<Object>mapToObj(row -> valueAt(file, row)).toList();
  }

  private WrittenFile write(Layout layout, List<Object> blobs) throws IOException {
    Path path = folder.resolve("out");
    try (Workspace workspace = Workspace.of(2 << 20);
        OutputStream out = Files.newOutputStream(path)) {
      try (WriteContext context = new WriteContext(workspace);
          ParquetFileWriter file = ParquetFileWriter.open(context, layout.file(), out, null)) {
        RowWriter<List<Object>> rows = Writing.rowsOf(file, layout);
        for (int i = 0; i < blobs.size(); i++) {
          if (blobs.get(i) instanceof StoredValue value) {
            rows.write(Writing.row((long) i, PLACEHOLDER), Map.of(List.of(1), value));
          } else {
            rows.write(Writing.row((long) i, blobs.get(i)));
          }
        }
        file.finish();
        bytesCopied = file.bytesCopied();
      } finally {
        assertThat(workspace.budget().used()).isZero();
      }
      assertThat(workspace.budget().peak()).isLessThanOrEqualTo(2 << 20);
    }
    return new WrittenFile(path);
  }

  private static List<byte[]> blobs(WrittenFile file) throws IOException {
    List<byte[]> blobs = new ArrayList<>();
    for (Group row : file.rows()) {
      assertThat(row.getLong("id", 0)).isEqualTo(blobs.size());
      boolean isNull = row.getFieldRepetitionCount("blob") == 0;
      blobs.add(isNull ? null : row.getBinary("blob", 0).getBytes());
    }
    return blobs;
  }
}
