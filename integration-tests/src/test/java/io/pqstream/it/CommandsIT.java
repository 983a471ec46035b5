package io.pqstream.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.Outcome;
import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.SparkHome;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands as processes: under {@code spark-submit}, and from {@code bin/pqstream}. */
@Tag("ci")
class CommandsIT {
  @Test
  void inspectFindsAHugePageAndRewriteMakesItReadableForSpark(@TempDir Path folder)
      throws Exception {
    Path huge = Files.createDirectories(folder.resolve("my files/day=1")).resolve("huge.parquet");
    long digest = HugeFiles.dictionary(huge, CompressionCodecName.SNAPPY, row -> row);
    String input = folder + "/my files";
    String output = folder + "/plain";

    assertThat(submit("inspect", input).successfulOutput())
        .contains("payload: A dictionary holds 534 MiB", "pqstream streams this file");
    assertThat(submit("rewrite", input, output).successfulOutput()).contains("140 rows in 1 file");

    long found =
        SparkJvm.shared()
            .call(
                spark -> {
                  // One task at a time: Spark's reader takes several times a row group for each.
                  spark.conf().set("spark.sql.files.minPartitionNum", "1");
                  return spark
                      .read()
                      .parquet(output)
                      .where("day = 1")
                      .selectExpr(HugeFiles.DIGEST)
                      .head()
                      .getLong(0);
                });
    assertThat(found).isEqualTo(digest);
  }

  @Test
  void doctorPassesUnderSparkSubmit() throws Exception {
    assertThat(submit("doctor").successfulOutput())
        .contains("Driver", "Executor", "brotli4j loads", "All checks passed.");
  }

  @Test
  void aFreshCloneBuildsItselfAndRunsFromElsewhere(@TempDir Path folder) throws Exception {
    Path clone = folder.resolve("a clone");
    String url = "file://" + Project.root();
    Outcome.of(new ProcessBuilder("git", "clone", url, clone.toString())).successfulOutput();
    Path link = Files.createSymbolicLink(folder.resolve("pq"), clone.resolve("bin/pqstream"));
    Path work = Files.createDirectory(folder.resolve("my work"));

    assertThat(launch(link, work, "demo", "--values", "100", "--dir", ".").successfulOutput())
        .containsSubsequence("\"parquet\"", "OutOfMemoryError", "\"pqstream\"", "read 100 values")
        .containsPattern("peak reader memory: \\d+(\\.\\d)? MiB");
    assertThat(work).isEmptyDirectory();

    HugeFiles.plainPage(work.resolve("a b.parquet"), CompressionCodecName.ZSTD);
    Outcome query = launch(link, work, "sql", "select id, payload from pqstream.`a b.parquet`");
    assertThat(query.successfulOutput().lines()).hasSize(101).allMatch(line -> line.length() < 100);
    assertThat(query.err()).doesNotContain("Building").contains("raise --rows");

    Files.writeString(work.resolve("cut.parquet"), "PAR1 and no more");
    Outcome failure = launch(link, work, "sql", "select * from pqstream.`cut.parquet`");
    assertThat(failure.exitCode()).isOne();
    assertThat(failure.err().lines().filter(line -> !line.startsWith("  ")))
        .singleElement()
        .asString()
        .contains("cut.parquet", "truncated");
  }

  private static Outcome submit(String... command) throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("--master=local[2]", Project.jar() + ""));
    arguments.addAll(List.of(command));
    return Outcome.of(SparkHome.submit(arguments));
  }

  private static Outcome launch(Path launcher, Path directory, String... command)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(launcher.toString()));
    arguments.addAll(List.of(command));
    return Outcome.of(new ProcessBuilder(arguments).directory(directory.toFile()));
  }
}
