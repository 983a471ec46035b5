package io.pqstream.spark.conf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.pqstream.read.ReadOptions.Checksums;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.spark.conf.PqStreamOptions.Fallback;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.task.ScanMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PqStreamOptionsTest {
  private static PqStreamOptions given(Map<String, String> options) {
    return PqStreamOptions.of(Map.of(), options);
  }

  @Test
  void defaults() {
    PqStreamOptions options = given(Map.of("mergeSchema", "not ours"));
    assertThat(options.memoryBudget()).isEmpty();
    assertThat(options.fallback()).isEqualTo(Fallback.AUTO);
    assertThat(options.readOptions().checksums()).isEqualTo(Checksums.VERIFY);
    assertThat(options.sidecar()).isEqualTo(SidecarMode.ANY);
    assertThat(options.fetch().cacheDir()).isNull();
    assertThat(options.fetch().cacheSize()).isEqualTo(10L << 30);
    assertThat(options.compression()).isNull();
  }

  @Test
  void optionWinsOverSettingWhichWinsOverSparks() {
    Map<String, String> settings =
        Map.of(
            "spark.sql.parquet.columnarReaderBatchSize", "100",
            "spark.pqstream.memorybudget", "64m",
            "spark.pqstream.sidecar", "false",
            "spark.pqstream.compression.a", "gzip",
            "spark.pqstream.compression.b.c", "gzip");
    PqStreamOptions options =
        PqStreamOptions.of(settings, Map.of("SIDECAR", " Own", "Compression.B.c", "brotli"));
    assertThat(options.readOptions().batchSize()).isEqualTo(100);
    assertThat(options.memoryBudget()).hasValue(64 << 20);
    assertThat(options.sidecar()).isEqualTo(SidecarMode.OWN);
    assertThat(options.columnCompression())
        .containsOnly(Map.entry("a", "gzip"), Map.entry("b.c", "brotli"));
    assertThat(PqStreamOptions.of(settings, Map.of("batchSize", "5")).readOptions().batchSize())
        .isEqualTo(5);
  }

  @Test
  void aFileThatMayBeSkippedIsVerifiedFirst() {
    Map<String, String> ignoring = Map.of("spark.sql.files.ignoreCorruptFiles", "true");
    assertThat(PqStreamOptions.of(ignoring, Map.of()).readOptions().checksums())
        .isEqualTo(Checksums.VERIFY_FIRST);
    assertThat(
            PqStreamOptions.of(ignoring, Map.of("ignorecorruptfiles", "false"))
                .ignoreCorruptFiles())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "memoryBudget, lots, 64m",
    "memoryBudget, 0, above zero",
    "cacheSize, -1g, above zero",
    "cacheSize, 99999999999p, above zero",
    "batchSize, 0, above zero",
    "verifyChecksums, yes, true or false",
    "sidecar, mine, own",
    "compressionLevel.a, high, whole number",
    "ignoreCorruptFiles, yes, true or false"
  })
  void refusesBadValues(String key, String value, String accepted) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> given(Map.of(key, value)))
        .withMessageContainingAll(key, value, accepted);
  }

  @Test
  void theManualListsEveryOptionWithItsDefault() throws IOException {
    Map<String, String> documented = table("options.md", "option");
    for (Option option : Option.values()) {
      String shown = documented.remove(option.key());
      assertThat(shown).as(option.key()).isNotNull();
      if (option.defaultValue() != null) {
        assertThat(shown).isEqualTo("`" + option.defaultValue() + "`");
      }
      if (option.isPerColumn()) {
        assertThat(documented.remove(option.key() + ".<column>")).isNotNull();
      }
    }
    assertThat(documented).isEmpty();
  }

  @Test
  void theManualListsEveryMetricAndInternal() throws IOException {
    assertThat(table("options.md", "metric").keySet())
        .containsExactlyElementsOf(
            Arrays.stream(ScanMetric.values()).map(ScanMetric::key).toList());
    assertThat(table("databricks.md", "internal").keySet())
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(SparkInternal.values()).map(Enum::name).toList());
  }

  /** Returns the first two columns of a page's tables whose first heading is {@code heading}. */
  private static Map<String, String> table(String page, String heading) throws IOException {
    Map<String, String> rows = new LinkedHashMap<>();
    boolean inTable = false;
    for (String line : Files.readAllLines(Path.of("..", "docs", page))) {
      inTable = line.startsWith("| " + heading + " |") || (inTable && line.startsWith("|"));
      if (inTable && line.startsWith("| `")) {
        List<String> cells = List.of(line.split("\\|", -1));
        rows.put(cells.get(1).strip().replace("`", ""), cells.get(2).strip());
      }
    }
    return rows;
  }
}
