package io.pqstream.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.diagnose.DataFiles;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RewriteTest {
  @TempDir Path folder;

  @Test
  void keepsPathsRowsAndTheirOrder() throws Exception {
    List<String> names = List.of("k=007/a [1].parquet", "k=a%3Ab/empty.parquet", "k=x/b.parquet");
    for (int file = 0; file < names.size(); file++) {
      Path path = folder.resolve("in").resolve(names.get(file));
      Files.createDirectories(path.getParent());
      String query = "select range * 7919 % 10007 n from range(" + (file == 1 ? 0 : 9000) + ")";
      Run.duckDbCopy(query, path, ", row_group_size 2048");
    }

    assertThat(rewrite("in", "out")).isEmpty();

    assertThat(files("out")).isEqualTo(files("in")).hasSize(3);
    for (String name : files("in")) {
      assertThat(numbers("out/" + name)).isEqualTo(numbers("in/" + name));
    }
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in", "out");
  }

  @Test
  void aGlobKeepsThePathsBelowItsFixedPart() throws Exception {
    Run.duckDbCopy("select range n, n % 3 k from range(9)", folder + "/in", ", partition_by k");
    rewrite("in/k=[01]", "out");
    assertThat(files("out")).containsExactly("k=0/data_0.parquet", "k=1/data_0.parquet");
  }

  @Test
  void warnsOfTheTypesThatChangeAndNoOthers() throws Exception {
    Run.duckDbCopy(
        "select 1 i, 1.5 d, 'a' s, now() t, date '2000-01-01' dated, 1 \"a.b\", [1::utinyint] list,"
            + " '2026-01-01'::timestamp_ns nanos, uuid() u, interval 1 day span",
        folder + "/in.parquet",
        "");

    Set<String> changes = rewrite("in.parquet", "out.parquet");

    assertThat(folder.resolve("out.parquet")).isRegularFile();
    assertThat(changes)
        .containsExactly(
            "column list.list.element changes from uint8 to int16",
            "column nanos changes from timestamp(nanos) to timestamp(micros),"
                + " and loses any digits below a microsecond",
            "column span changes from (span: interval) to"
                + " (months: int64, days: int64, millis: int64)",
            "column u changes from uuid to string");
  }

  @Test
  void overwritesNothing() throws Exception {
    Files.createDirectory(folder.resolve("in"));
    Run.duckDbCopy("select 1 n", folder + "/in/a.parquet", "");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("in"));
    Files.writeString(Files.createDirectory(folder.resolve("full")).resolve("notes"), "mine");

    for (String out :
        List.of("in", "in/", "in/new", "full/../in", "link/new", "full", "full/notes", "")) {
      Run run = Run.of("rewrite", folder + "/in", folder + "/" + out);
      assertThat(run.exitCode()).as(out).isOne();
      assertThat(run.err()).hasLineCount(1).containsAnyOf("is the input", "already exists");
    }
    assertThat(files("")).containsExactly("full/notes", "in/a.parquet");
  }

  @Test
  void aFailureLeavesNoOutput() throws Exception {
    Files.createDirectory(folder.resolve("in"));
    Run.duckDbCopy("select 1 n", folder + "/in/a.parquet", "");
    Files.writeString(folder.resolve("in/b.parquet"), "PAR1 and no more");

    assertThatThrownBy(() -> rewrite("in", "out")).hasMessageContaining("b.parquet");

    assertThat(folder.toFile().list()).containsExactly("in");
  }

  private Set<String> rewrite(String in, String out) throws Exception {
    Configuration hadoop = new Configuration();
    String input = folder + "/" + in;
    DataFiles files = DataFiles.list(hadoop, input);
    try (RewriteTarget target = RewriteTarget.claim(hadoop, input, files, folder + "/" + out)) {
      Rewrite rewrite = new Rewrite(SharedSpark.session(), hadoop, files, target, "zstd");
      rewrite.run();
      target.commit();
      return rewrite.typeChanges();
    }
  }

  private List<Long> numbers(String name) {
    return SharedSpark.session()
        .read()
        .parquet(CommandSpark.literal(folder + "/" + name))
        .as(Encoders.LONG())
        .collectAsList();
  }

  private List<String> files(String name) throws IOException {
    Path root = folder.resolve(name);
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(path -> Files.isRegularFile(path) && !path.toString().endsWith(".crc"))
          .map(path -> root.relativize(path).toString())
          .sorted()
          .toList();
    }
  }
}
