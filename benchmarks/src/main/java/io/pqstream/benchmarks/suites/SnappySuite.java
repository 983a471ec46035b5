package io.pqstream.benchmarks.suites;

import static io.pqstream.benchmarks.harness.ResultTable.ratio;
import static io.pqstream.benchmarks.harness.ResultTable.speed;

import io.pqstream.benchmarks.data.PlainFiles;
import io.pqstream.benchmarks.harness.Race;
import io.pqstream.benchmarks.harness.ResultTable;
import io.pqstream.benchmarks.harness.Settings;
import io.pqstream.codec.CompressedBytes;
import io.pqstream.codec.DecompressingStream;
import io.pqstream.codec.Decompressors;
import io.pqstream.format.Codec;
import io.pqstream.format.Footer;
import io.pqstream.memory.Workspace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.xerial.snappy.Snappy;

/**
 * Races our Snappy decoder against snappy-java's block call: on a large page of text, and on small
 * ones.
 */
public final class SnappySuite {
  private static final int BUFFER = 256 << 10;

  private final Footer footer;
  private final byte[] compressed;
  private final int size;

  private SnappySuite(Path file) throws IOException {
    footer = DirectReader.footer(file);
    try (FirstPage page = FirstPage.open(file)) {
      compressed = page.body().readNBytes(page.header().getCompressed_page_size());
      size = page.header().getUncompressed_page_size();
    }
  }

  public static void main(String[] arguments) throws Exception {
    List<String> cases = Settings.cases(arguments, List.of("small-reads", "large-reads", "pages"));
    Path file = PlainFiles.text(Settings.scale(64 << 20, 1 << 20));
    if (Settings.prepareOnly()) {
      return;
    }
    SnappySuite suite = new SnappySuite(file);
    for (String name : cases) {
      switch (name) {
        case "small-reads" -> suite.race(name, 64 << 10);
        case "large-reads" -> suite.race(name, 4 << 20);
        default -> new SnappyPages(suite.footer).run();
      }
    }
  }

  private void race(String name, int readSize) throws Exception {
    byte[] ours = new byte[size];
    byte[] theirs = new byte[size];
    Race race =
        new Race("snappy " + name)
            .add("streaming", () -> stream(ours, readSize))
            .add(
                "snappy-java",
                () -> Snappy.uncompress(compressed, 0, compressed.length, theirs, 0));
    List<Double> times = List.copyOf(race.run(5, 15).values());
    if (!Arrays.equals(ours, theirs)) {
      throw new IllegalStateException(
          "The decoders differ at byte " + Arrays.mismatch(ours, theirs));
    }
    ResultTable table =
        new ResultTable(
            "snappy", "size of each read", "streaming", "snappy-java", "speed against snappy-java");
    table.add(
        String.format(Locale.ROOT, "%,d KiB", readSize >> 10),
        speed(size / times.get(0)),
        speed(size / times.get(1)),
        ratio(times.get(1) / times.get(0)));
    table.publish();
  }

  private int stream(byte[] out, int readSize) throws IOException {
    Codec codec = footer.chunk(0, footer.schema().leaves().get(0)).codec();
    try (Workspace workspace = Workspace.of(32 << 20);
        Decompressors decompressors = new Decompressors(workspace);
        DecompressingStream stream =
            decompressors.open(codec, new Page(compressed), size, BUFFER)) {
      int done = 0;
      while (done < size) {
        done += stream.read(out, done, Math.min(readSize, size - done));
      }
      return done;
    }
  }

  private static final class Page extends ByteArrayInputStream implements CompressedBytes {
    Page(byte[] bytes) {
      super(bytes);
    }

    @Override
    public int size() {
      return count;
    }

    @Override
    public void rewind() {
      reset();
    }
  }
}
