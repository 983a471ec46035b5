package io.pqstream.encoding;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.memory.Account;
import io.pqstream.memory.ChunkPool;
import io.pqstream.memory.MemoryBudget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has parquet-java's decoders read what our encoders write. */
class EncodersTest {
  private final MemoryBudget budget = MemoryBudget.of(1 << 30);
  private final Account account = new ChunkPool(budget).newAccount();
  private final Random random = new Random(7);

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 8, 9, 31, 32, 33, 503, 504, 505, 3000})
  void hybridRunsOfEveryWidth(int count) throws IOException {
    for (int bitWidth = 1; bitWidth <= 31; bitWidth++) {
      int[] values = new int[count];
      int longestRun = bitWidth % 2 == 0 ? 1 : 20;
      for (int i = 0; i < count; ) {
        int end = Math.min(count, i + 1 + random.nextInt(longestRun));
        Arrays.fill(values, i, end, random.nextInt() >>> (32 - bitWidth));
        i = end;
      }
      ByteBuilder out = new ByteBuilder(account);
      HybridEncoder.encode(values, count, bitWidth, out);

      ByteBufferInputStream in = stream(out);
      var decoder = new RunLengthBitPackingHybridDecoder(bitWidth, in);
      int[] read = new int[count];
      for (int i = 0; i < count; i++) {
        read[i] = decoder.readInt();
      }
      assertThat(read).isEqualTo(values);
      assertThat(in.available()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 8, 9, 17, 503, 504, 505, 513, 3000})
  void levelsWithRunsOfEveryLength(int count) throws IOException {
    for (int max : new int[] {1, 2, 3, 7, 8, 127}) {
      for (int longestRun : new int[] {1, 9, 20, 700}) {
        // What lies behind the levels must not lengthen their last run.
        byte[] levels = new byte[count + 16];
        for (int i = 0; i < levels.length; ) {
          int end = Math.min(levels.length, i + 1 + random.nextInt(longestRun));
          Arrays.fill(levels, i, end, (byte) random.nextInt(max + 1));
          i = end;
        }
        ByteBuilder out = new ByteBuilder(account);
        int[] histogram = new int[max + 1];
        HybridEncoder.encode(
            levels, count, new int[HybridEncoder.LONGEST_PACKED_RUN], histogram, out);

        ByteBufferInputStream in = stream(out);
        var decoder = new RunLengthBitPackingHybridDecoder(HybridEncoder.bitWidth(max), in);
        byte[] read = new byte[count];
        for (int i = 0; i < count; i++) {
          read[i] = (byte) decoder.readInt();
          histogram[read[i]]--;
        }
        assertThat(read).isEqualTo(Arrays.copyOf(levels, count));
        assertThat(histogram).containsOnly(0);
        assertThat(in.available()).isZero();
      }
    }
  }

  @Test
  void packedBitsAreThoseOfParquetJava() {
    for (int bitWidth = 1; bitWidth <= 32; bitWidth++) {
      for (int count = 1; count <= 24; count++) {
        int[] values = new int[3 + 24];
        for (int i = 3; i < 3 + count; i++) {
          values[i] = (random.nextBoolean() ? -1 : random.nextInt()) >>> (32 - bitWidth);
        }
        byte[] expected = new byte[(count + 7) / 8 * bitWidth];
        for (int group = 0; group * 8 < count; group++) {
          Packer.LITTLE_ENDIAN
              .newBytePacker(bitWidth)
              .pack8Values(values, 3 + group * 8, expected, group * bitWidth);
        }
        Arrays.fill(values, 3 + count, values.length, -1);
        ByteBuilder out = new ByteBuilder(account);
        BitPacker.pack(values, 3, count, bitWidth, out);
        assertThat(bytes(out)).as("%d of %d bits", count, bitWidth).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 32, 33, 34, 128, 129, 130, 700})
  void deltasOfEveryWidthWithOverflow(int count) throws IOException {
    for (int shift = 0; shift < 64; shift++) {
      PlainValues longs = new PlainValues(Long.BYTES, account);
      PlainValues ints = new PlainValues(Integer.BYTES, account);
      for (int i = 0; i < count; i++) {
        longs.addLong(random.nextLong() >> shift);
        ints.addInt(random.nextInt() >> (shift / 2));
      }
      for (PlainValues values : List.of(longs, ints)) {
        ByteBuilder out = new ByteBuilder(account);
        new DeltaEncoder().encodeNumbers(values, out);
        var reader = new DeltaBinaryPackingValuesReader();
        ByteBufferInputStream in = stream(out);
        reader.initFromPage(count, in);
        long[] read = new long[count];
        long[] expected = new long[count];
        for (int i = 0; i < count; i++) {
          read[i] = values.width() == Long.BYTES ? reader.readLong() : reader.readInteger();
          expected[i] = values.number(i);
        }
        assertThat(read).isEqualTo(expected);
        assertThat(in.available()).isZero();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 33, 129, 700})
  void deltaByteArrays(int count) throws IOException {
    List<byte[]> expected = similarValues(count, PlainValues.VARIABLE_WIDTH);
    ByteBuilder out = new ByteBuilder(account);
    new DeltaEncoder()
        .encodeBinaries(plain(expected, PlainValues.VARIABLE_WIDTH), new int[count], out);

    DeltaByteArrayReader reader = new DeltaByteArrayReader();
    reader.initFromPage(count, stream(out));
    for (byte[] value : expected) {
      assertThat(reader.readBytes().getBytes()).isEqualTo(value);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {PlainValues.VARIABLE_WIDTH, 3, 4, 8, 12})
  void dictionaryNumbersValuesByFirstUse(int width) {
    DictionaryEncoder dictionary = new DictionaryEncoder(width, 1 << 20, account);
    Map<ByteBuffer, Integer> expected = new LinkedHashMap<>();
    for (int page = 0; page < 3; page++) {
      List<byte[]> values = similarValues(2000, width);
      int[] ids = new int[values.size()];
      assertThat(dictionary.encode(plain(values, width), ids)).isTrue();
      assertThat(ids)
          .isEqualTo(
              values.stream()
                  .mapToInt(v -> expected.computeIfAbsent(ByteBuffer.wrap(v), k -> expected.size()))
                  .toArray());
    }
    List<byte[]> entries = expected.keySet().stream().map(ByteBuffer::array).toList();
    assertThat(bytes(dictionary.entries().bytes())).isEqualTo(bytes(plain(entries, width).bytes()));
  }

  @Test
  void fullDictionaryKeepsOnlyTheEntriesOfEarlierPages() {
    PlainValues first = plain(List.of(new byte[6], new byte[7]), PlainValues.VARIABLE_WIDTH);
    PlainValues second = plain(List.of(new byte[1], new byte[2]), PlainValues.VARIABLE_WIDTH);
    long before = budget.used();
    DictionaryEncoder dictionary = new DictionaryEncoder(PlainValues.VARIABLE_WIDTH, 31, account);

    assertThat(dictionary.encode(first, new int[2])).isTrue();
    assertThat(dictionary.encode(second, new int[2])).isFalse();

    assertThat(dictionary.entries().count()).isEqualTo(2);
    assertThat(bytes(dictionary.entries().bytes())).isEqualTo(bytes(first.bytes()));
    dictionary.release();
    assertThat(budget.used()).isEqualTo(before);
  }

  /** Returns values that are mostly zeros, so that many repeat or differ only in length. */
  private List<byte[]> similarValues(int count, int width) {
    List<byte[]> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] value = new byte[width == PlainValues.VARIABLE_WIDTH ? random.nextInt(20) : width];
      if (value.length > 0 && random.nextBoolean()) {
        value[random.nextInt(value.length)] = (byte) random.nextInt();
      }
      values.add(value);
    }
    return values;
  }

  private PlainValues plain(List<byte[]> values, int width) {
    PlainValues plain = new PlainValues(width, account);
    for (byte[] value : values) {
      int start = plain.add(value.length);
      System.arraycopy(value, 0, plain.bytes().array(), start, value.length);
    }
    return plain;
  }

  private static byte[] bytes(ByteBuilder builder) {
    return Arrays.copyOf(builder.array(), builder.size());
  }

  private static ByteBufferInputStream stream(ByteBuilder builder) {
    return ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes(builder)));
  }
}
