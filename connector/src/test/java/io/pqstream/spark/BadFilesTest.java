package io.pqstream.spark;

import static io.pqstream.spark.Queries.metric;
import static io.pqstream.testing.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.spark.task.ScanMetric;
import java.io.IOException;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which files may be skipped, and what the error says when they may not. */
class BadFilesTest {
  private static final int ROWS = 1000;
  private static byte[] sound = {};

  private Path folder = Path.of("");

  @BeforeAll
  static void writeOnce(@TempDir Path scratch) throws IOException {
    sound = Files.readAllBytes(Queries.writeIds(scratch.resolve("ids"), 0, ROWS));
  }

  @BeforeEach
  void startWithASoundFile(@TempDir Path empty) throws IOException {
    folder = empty;
    Files.write(folder.resolve("a.parquet"), sound);
  }

  private Dataset<Row> load(DataFrameReader reader) {
    return reader.load(folder.toString());
  }

  @ParameterizedTest
  @EnumSource
  void corruptFilesAreNamedOrSkippedWhole(Route route) throws Exception {
    byte[] flipped = sound.clone();
    flipped[sound.length / 2] ^= 1;
    Files.write(folder.resolve("flipped.parquet"), flipped);
    assertThatThrownBy(() -> load(route.reader()).collectAsList())
        .hasStackTraceContaining("flipped.parquet, row group 0")
        .hasStackTraceContaining("checksum");
    assertThat(load(route.reader().option("verifyChecksums", "false")).collectAsList())
        .hasSize(2 * ROWS);

    Files.writeString(folder.resolve("text.parquet"), "This is not a Parquet file.");
    Dataset<Row> rest = load(route.reader().option("ignoreCorruptFiles", "true"));
    long onV1 =
        Queries.accumulated(
            ScanMetric.FILES_SKIPPED, () -> assertThat(rest.collectAsList()).hasSize(ROWS));
    assertThat(route == Route.V1 ? onV1 : metric(rest, ScanMetric.FILES_SKIPPED)).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void missingFilesAreNamedOrSkipped(Route route) throws IOException {
    Path gone = Files.write(folder.resolve("gone.parquet"), sound);
    Dataset<Row> strict = load(route.reader().option("ignoreCorruptFiles", "true"));
    Dataset<Row> lenient = load(route.reader());
    Files.delete(gone);

    assertThatThrownBy(strict::collectAsList).hasStackTraceContaining("gone.parquet");
    withSettings(
        Map.of("spark.sql.files.ignoreMissingFiles", "true"),
        () -> assertThat(lenient.collectAsList()).hasSize(ROWS));
    if (route == Route.V2) {
      assertThat(metric(lenient, ScanMetric.FILES_SKIPPED)).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void onlyCorruptionIsIgnored(Route route) throws IOException {
    DataFrameReader reader = route.reader().option("ignoreCorruptFiles", "true");
    assertThatThrownBy(() -> load(reader.schema("id string")).collectAsList())
        .hasStackTraceContaining("a.parquet");

    Dataset<Row> unreachable =
        reader
            .schema("id long")
            .option("fs.unreachable.impl", Unreachable.class.getName())
            .load("unreachable://" + folder);
    assertThatThrownBy(unreachable::collectAsList)
        .hasStackTraceContaining("a.parquet")
        .hasStackTraceContaining("Network is unreachable");

    Dataset<Row> listed = load(reader);
    Files.write(folder.resolve("a.parquet"), new byte[100]);
    assertThatThrownBy(listed::collectAsList)
        .hasStackTraceContaining("changed after it was listed");
  }

  /** Lists local files, and fails to open them. */
  public static final class Unreachable extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("unreachable:///");
    }

    @Override
    public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
      FileStatus local = super.getFileStatus(path);
      return new FileStatus(
          local.getLen(), local.isDirectory(), 1, 1 << 20, local.getModificationTime(), path);
    }

    @Override
    public FSDataInputStream open(org.apache.hadoop.fs.Path path, int bufferSize)
        throws IOException {
      throw new SocketException("Network is unreachable");
    }
  }
}
