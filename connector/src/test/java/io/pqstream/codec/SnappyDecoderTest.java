package io.pqstream.codec;

import static org.apache.parquet.format.CompressionCodec.SNAPPY;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

class SnappyDecoderTest extends DecompressionFixture {
  @Test
  void readsEveryKindOfElementWithoutRestarting() throws IOException {
    byte[] block = randomBlock(1, 400_000, 1 << 16);
    assertDecodes(SNAPPY, block, Snappy.uncompress(block));
    assertThat(rewindsToRead(block)).isZero();
  }

  @Test
  void restartsOnceForFarMatchesAndKeepsASmallPageInMemory() throws IOException {
    byte[] block = randomBlock(2, 300_000, Integer.MAX_VALUE);
    assertDecodes(SNAPPY, block, Snappy.uncompress(block));
    assertThat(rewindsToRead(block)).isOne();
    assertThat(workspace.bytesSpilled()).isZero();
  }

  @Test
  void spillsTheHistoryOfALargePageWithFarMatches() throws IOException {
    byte[] block = randomBlock(3, 1_000_000, Integer.MAX_VALUE);
    assertThat(rewindsToRead(block)).isOne();
    assertThat(workspace.bytesSpilled()).isEqualTo(1_000_000);
    assertThat(workspace.budget().peak()).isLessThan(100_000);
    assertDecodes(SNAPPY, block, Snappy.uncompress(block));
  }

  @Test
  void readsLongLiteralsStraightIntoTheCallersArray() throws IOException {
    byte[] page = Samples.noise(1, 4 << 20);
    ArraySource source = new ArraySource(Snappy.compress(page));
    source.watched = new byte[page.length];
    try (var stream = decompressors.open(SNAPPY, source, page.length, 256 << 10)) {
      assertThat(stream.read(source.watched, 0, page.length)).isEqualTo(page.length);
    }
    assertSame(source.watched, page, "noise");
    assertThat(source.bytesIntoWatched).isGreaterThan(page.length * 9L / 10);
  }

  @Test
  void refusesMatchesFromBeforeThePage() {
    assertCorrupt(SNAPPY, Samples.bytes(5, 0, 'a', 1, 0), 5);
    assertCorrupt(SNAPPY, Samples.bytes(5, 0, 'a', 1, 2), 5);
    assertCorrupt(SNAPPY, Samples.bytes(5, 0, 'a', 15, 0xFF, 0xFF, 0xFF, 0xFF), 5);
  }

  @Test
  void refusesLengthsThatOverflow() {
    assertCorrupt(SNAPPY, Samples.bytes(0x85, 0x80, 0x80, 0x80, 0x10, 0, 'a', 1, 1), 5);
    assertCorrupt(SNAPPY, Samples.bytes(0x85, 0x80, 0x80, 0x80, 0x80, 0, 0, 'a', 1, 1), 5);
    assertCorrupt(SNAPPY, Samples.bytes(1, 0xFC, 0xFE, 0xFF, 0xFF, 0xFF, 'a'), 1);
  }

  private int rewindsToRead(byte[] block) throws IOException {
    byte[] page = Snappy.uncompress(block);
    ArraySource source = new ArraySource(block);
    try (var stream = decompressors.open(SNAPPY, source, page.length, 4_096)) {
      assertSame(drain(stream, page.length, 5_000), page, "random elements");
    }
    return source.rewinds;
  }

  /** Draws elements in every encoding that the format allows, not only those compressors pick. */
  private static byte[] randomBlock(long seed, int size, int farthest) {
    Random random = new Random(seed);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int rest = size; rest > 0; rest >>>= 7) {
      out.write((rest & 0x7F) | (rest > 0x7F ? 0x80 : 0));
    }
    for (int done = 0; done < size; ) {
      int length = Math.min(size - done, 1 + random.nextInt(random.nextBoolean() ? 12 : 64));
      if (done == 0 || random.nextInt(4) == 0) {
        int width = length > 60 || random.nextInt(8) == 0 ? 1 + random.nextInt(4) : 0;
        writeElement(out, (width == 0 ? length - 1 : 59 + width) << 2, length - 1, width);
        out.writeBytes(Samples.noise(random.nextLong(), length));
      } else {
        int reach = Math.min(Math.min(done, farthest), 1 << random.nextInt(21));
        int distance = random.nextInt(8) == 0 ? reach : 1 + random.nextInt(reach);
        if (length >= 4 && length <= 11 && distance < 2_048) {
          writeElement(out, (distance >>> 8 << 5) | ((length - 4) << 2) | 1, distance, 1);
        } else if (distance < 65_536 && random.nextInt(8) > 0) {
          writeElement(out, ((length - 1) << 2) | 2, distance, 2);
        } else {
          writeElement(out, ((length - 1) << 2) | 3, distance, 4);
        }
      }
      done += length;
    }
    return out.toByteArray();
  }

  private static void writeElement(ByteArrayOutputStream out, int tag, int number, int width) {
    out.write(tag);
    for (int i = 0; i < width; i++) {
      out.write(number >>> (8 * i));
    }
  }
}
