package io.pqstream.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the fuzz targets honest without Jazzer, and replays what they have found. */
class FuzzTargetsTest {
  private static final Path FINDINGS = Path.of("src/test/resources/fuzz");

  @Test
  void seedsGetPastEveryCheck() throws IOException {
    for (byte[] seed : CodecFuzzer.seeds()) {
      assertThat(CodecFuzzer.accepts(seed)).isTrue();
    }
    for (byte[] seed : LevelFuzzer.seeds()) {
      assertThat(LevelFuzzer.accepts(seed)).isTrue();
    }
    for (byte[] seed : ValueFuzzer.seeds()) {
      assertThat(ValueFuzzer.accepts(seed)).isTrue();
    }
  }

  @Test
  void seedFilesAreReadUnderEachKindOfChoice() throws IOException {
    for (byte[] file : SeedFiles.all()) {
      for (int choices : new int[] {0, 3, 5, 10, 15, 16}) {
        file[0] = (byte) ('P' ^ choices);
        boolean unfilteredAndWhole = choices < 4;
        assertThat(FileFuzzer.rowsRead(file))
            .isBetween(unfilteredAndWhole ? SeedFiles.ROWS : 0L, (long) SeedFiles.ROWS);
      }
    }
  }

  static List<Path> findings() throws IOException {
    if (!Files.isDirectory(FINDINGS)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(FINDINGS)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** The targets make the assertions. */
  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("findings")
  void findingStaysFixed(Path finding) throws IOException {
    byte[] input = Files.readAllBytes(finding);
    switch (finding.getParent().getFileName().toString()) {
      case "Codec" -> CodecFuzzer.fuzzerTestOneInput(input);
      case "Level" -> LevelFuzzer.fuzzerTestOneInput(input);
      case "Value" -> ValueFuzzer.fuzzerTestOneInput(input);
      case "File" -> FileFuzzer.fuzzerTestOneInput(input);
      default -> throw new AssertionError(finding + " is not in the folder of a target");
    }
  }
}
