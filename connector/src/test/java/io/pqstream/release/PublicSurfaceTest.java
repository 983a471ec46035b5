package io.pqstream.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users of the last release call and type is still there. More may be added. */
class PublicSurfaceTest {
  private static final String BAD_VALUE = "nonsense";

  private final SparkSession spark = SharedSpark.session().newSession();

  @Test
  void keepsEverySignatureCommandAndFlag() throws IOException, URISyntaxException {
    List<String> released = Files.readAllLines(Fixtures.released().resolve("surface.txt"));
    assertThat(Surface.lines()).containsAll(released);
  }

  /** An unknown option is ignored, so a refusal shows that the name is known. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "memoryBudget",
        "batchSize",
        "fallback",
        "verifyChecksums",
        "sidecar",
        "cacheSize",
        "replaceParquet"
      })
  void keepsAnOptionOfReads(String option) throws URISyntaxException {
    String table = Fixtures.released().resolve(Fixtures.TABLE).toString();
    assertThatThrownBy(
            () -> spark.read().format("pqstream").option(option, BAD_VALUE).load(table).count())
        .hasMessageContaining(BAD_VALUE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "compression",
        "compression.id",
        "compressionLevel",
        "compressionLevel.id",
        "pageSize",
        "rowGroupSize",
        "rowGroupDataSize",
        "writeSidecar"
      })
  void keepsAnOptionOfWrites(String option, @TempDir Path folder) {
    String table = folder.resolve("table").toString();
    assertThatThrownBy(
            () -> spark.range(1).write().format("pqstream").option(option, BAD_VALUE).save(table))
        .hasMessageContaining(BAD_VALUE);
  }
}
