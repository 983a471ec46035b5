package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.speed;

import io.pqstream.benchmarks.data.Payloads;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import io.pqstream.codec.Decompressors;
import io.pqstream.format.Codec;
import io.pqstream.format.Footer;
import io.pqstream.memory.Workspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.xerial.snappy.Snappy;

/** Races the decompression of small Snappy pages, each whole, against snappy-java. */
final class SnappyPages {
  private static final int PAGE = 160_000;

  private final Footer snappyFile;
  private final int size = PAGE * Settings.scale(200, 2);
  private final byte[] out = new byte[PAGE];
  private final ResultTable table =
      new ResultTable("snappy-pages", "values", "pqstream", "snappy-java", "speed-up");

  SnappyPages(Footer snappyFile) {
    this.snappyFile = snappyFile;
  }

  void run() throws Exception {
    Random random = new Random(1);
    race("longs below 200,000", fill(to -> to.putLong(random.nextInt(200_000))));
    race("prices as doubles", fill(to -> to.putDouble(random.nextInt(100_000) / 100.0)));
    race("UUIDs as text", fill(to -> to.putInt(36).put(uuid(random))));
    race("prose", Payloads.text(1, size));
    table.publish();
  }

  private byte[] fill(Consumer<ByteBuffer> value) {
    ByteBuffer values = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    while (values.hasRemaining()) {
      value.accept(values);
    }
    return values.array();
  }

  private static byte[] uuid(Random random) {
    UUID uuid = new UUID(random.nextLong(), random.nextLong());
    return uuid.toString().getBytes(StandardCharsets.US_ASCII);
  }

  private void race(String name, byte[] values) throws Exception {
    List<byte[]> pages = new ArrayList<>();
    for (int start = 0; start < size; start += PAGE) {
      pages.add(Snappy.compress(Arrays.copyOfRange(values, start, start + PAGE)));
    }
    Codec codec = snappyFile.chunk(0, snappyFile.schema().leaves().get(0)).codec();
    try (Workspace workspace = Workspace.of(32 << 20);
        Decompressors ours = new Decompressors(workspace)) {
      PageDecoder pqstream = page -> ours.decompress(codec, page, 0, page.length, out, 0, PAGE);
      PageDecoder library = page -> Snappy.uncompress(page, 0, page.length, out, 0);
      Race race =
          new Race("snappy " + name)
              .add("pqstream", () -> checksum(pages, pqstream))
              .add("snappy-java", () -> checksum(pages, library));
      List<Double> times = List.copyOf(race.run(5, 15).values());
      table.add(
          name,
          speed(size / times.get(0)),
          speed(size / times.get(1)),
          ratio(times.get(1) / times.get(0)));
    }
  }

  private long checksum(List<byte[]> pages, PageDecoder decoder) throws IOException {
    CRC32 crc = new CRC32();
    for (byte[] page : pages) {
      decoder.decode(page);
      crc.update(out);
    }
    return crc.getValue();
  }

  private interface PageDecoder {
    void decode(byte[] page) throws IOException;
  }
}
