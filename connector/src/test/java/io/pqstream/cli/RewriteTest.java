package io.pqstream.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.diagnose.DataFiles;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Period;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RewriteTest {
  @TempDir Path folder;
  @TempDir Path scratch;

  @Test
  void keepsPathsRowsAndTheirOrder() throws Exception {
    List<String> names =
        List.of("k=007/a [1].parquet", "k=a%3Ab/empty.parquet", "k=x/10:30.parquet");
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
    Files.createDirectory(folder.resolve("in/_delta_log"));

    assertThat(rewrite("in/k=[01]", "out")).singleElement().asString().contains("_delta_log");
    assertThat(files("out")).containsExactly("k=0/data_0.parquet", "k=1/data_0.parquet");
  }

  @Test
  void warnsThatAnIcebergTableLosesItsSnapshots() throws Exception {
    Run.duckDbCopy("select range n, n % 3 k from range(9)", folder + "/in", ", partition_by k");
    Path metadata = Files.createDirectory(folder.resolve("in/metadata"));
    assertThat(rewrite("in", "plain")).isEmpty();

    Files.writeString(metadata.resolve("v1.metadata.json"), "{}");
    assertThat(rewrite("in", "out"))
        .singleElement()
        .asString()
        .startsWith("metadata is not copied");
  }

  @Test
  void warnsOfTheTypesThatChangeAndNoOthers() throws Exception {
    Run.duckDbCopy(
        "select 1 i, 1.5 d, 'a' s, now() t, date '2000-01-01' dated, 1 \"a.b\", [1::utinyint] list,"
            + " '2026-01-01'::timestamp_ns nanos, uuid() u, interval 1 day span, time '10:30:00'"
            + " clock",
        folder + "/in.parquet",
        "");

    Set<String> changes = rewrite("in.parquet", "out.parquet");

    assertThat(folder.resolve("out.parquet")).isRegularFile();
    assertThat(changes)
        .containsExactly(
            "column clock changes from time(micros) to int64, as nanoseconds since midnight",
            "column list.list.element changes from uint8 to int16",
            "column nanos changes from timestamp(nanos) to timestamp(micros),"
                + " and loses any digits below a microsecond",
            "column span changes from (span: interval) to"
                + " (months: int64, days: int64, millis: int64)",
            "column u changes from uuid to string");
  }

  @Test
  void keepsColumnsThatSparksRecordedSchemaLacks() throws Exception {
    String stale = StructType.fromDDL("n int, s struct<x int>").json();
    duckDbWithSparkSchema("select 1 n, {'x': 2, 'added': 3} s", stale);

    assertThat(rewrite("in.parquet", "out.parquet")).isEmpty();

    assertThat(SharedSpark.session().read().parquet(folder + "/out.parquet").head().json())
        .isEqualTo("{\"n\":1,\"s\":{\"x\":2,\"added\":3}}");
  }

  @Test
  void warnsOfAUserDefinedTypeWhoseClassIsMissing() throws Exception {
    String type = "{'type':'udt','class':'some.Point','pyClass':null,'sqlType':'integer'}";
    String schema =
        "{'type':'struct','fields':[{'name':'p','type':%s,'nullable':true,'metadata':{}}]}"
            .formatted(type);
    duckDbWithSparkSchema("select 1 p", schema.replace('\'', '"'));

    assertThat(rewrite("in.parquet", "out.parquet"))
        .singleElement()
        .asString()
        .contains("user-defined");
  }

  @Test
  void keepsSparksOwnTypesButNotTheCodecsInFieldMetadata() throws Exception {
    SharedSpark.session()
        .sql("select interval 3 months span")
        .withMetadata("span", Metadata.fromJson("{\"pqstream.compression\": \"brotli\"}"))
        .write()
        .format("pqstream")
        .save(folder + "/in");

    rewrite("in", "out");

    assertThat(Run.of("inspect", folder + "/out").out()).contains("ZSTD").doesNotContain("BROTLI");
    assertThat(SharedSpark.session().read().parquet(folder + "/out").head().get(0))
        .isEqualTo(Period.ofMonths(3));
  }

  @Test
  void fillsAnEmptyFolderWithoutReplacingIt() throws Exception {
    Run.duckDbCopy("select range n, n % 2 k from range(4)", folder + "/in", ", partition_by k");
    Path out = Files.createDirectory(folder.resolve("out"));
    Set<PosixFilePermission> mode = PosixFilePermissions.fromString("rwx--x---");
    Files.setPosixFilePermissions(out, mode);

    rewrite("in", "out");

    assertThat(files("out")).isEqualTo(files("in"));
    assertThat(out.toFile().list()).containsExactlyInAnyOrder("k=0", "k=1");
    assertThat(Files.getPosixFilePermissions(out)).isEqualTo(mode);
  }

  @Test
  void settingsComeBeforeItsDefaults() throws Exception {
    Files.createDirectory(folder.resolve("in"));
    Run.duckDbCopy(
        "select repeat('x', 1000000) s, now() t from range(40)", folder + "/in/a.parquet", "");
    Map<String, String> conf =
        Map.of(
            "spark.pqstream.compression", "gzip",
            "spark.pqstream.rowGroupSize", "1g",
            "spark.pqstream.writeSidecar", "true",
            "spark.sql.parquet.outputTimestampType", "INT96",
            "spark.sql.files.maxRecordsPerFile", "5");

    rewrite("in", "usual");
    Set<String> warnings = rewrite("in", "set", null, conf);
    rewrite("in", "named", "snappy", conf);

    assertThat(Run.of("inspect", folder + "/usual").out()).contains("ZSTD", "in 2 row groups");
    assertThat(Run.of("inspect", folder + "/set").out())
        .contains("GZIP", "40 rows in 1 row group", "int96");
    assertThat(Run.of("inspect", folder + "/named").out()).contains("SNAPPY");
    assertThat(files("usual")).containsExactly("a.parquet");
    assertThat(files("set")).contains("_metadata");
    assertThat(warnings)
        .anyMatch(warning -> warning.contains("maxRecordsPerFile=0, and not the 5"));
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

  @Test
  void damageThatOnlyTheCopyingFindsLeavesAnEmptyFolderEmpty() throws Exception {
    Run.duckDbCopy("select range n, n % 2 k from range(4)", folder + "/in", ", partition_by k");
    Path damaged = folder.resolve("in/k=1/data_0.parquet");
    byte[] bytes = Files.readAllBytes(damaged);
    Arrays.fill(bytes, 4, 12, (byte) -1);
    Files.write(damaged, bytes);
    Path out = Files.createDirectory(folder.resolve("out"));

    assertThatThrownBy(() -> rewrite("in", "out")).hasStackTraceContaining("k=1/data_0.parquet");
    assertThat(out).isEmptyDirectory();
  }

  private void duckDbWithSparkSchema(String query, String json) throws SQLException {
    String key = "org.apache.spark.sql.parquet.row.metadata";
    Run.duckDbCopy(
        query, folder + "/in.parquet", ", kv_metadata {'%s': '%s'}".formatted(key, json));
  }

  private Set<String> rewrite(String in, String out) throws Exception {
    return rewrite(in, out, null, Map.of());
  }

  /** Rewrites as under {@code --conf}, which puts its settings in the context's configuration. */
  private Set<String> rewrite(String in, String out, String codec, Map<String, String> conf)
      throws Exception {
    SparkConf context = SharedSpark.session().sparkContext().conf();
    conf.forEach(context::set);
    Configuration hadoop = new Configuration();
    String input = folder + "/" + in;
    DataFiles files = DataFiles.list(hadoop, input);
    try (RewriteTarget target = RewriteTarget.claim(hadoop, input, files, folder + "/" + out)) {
      Rewrite rewrite = new Rewrite(SharedSpark.session(), hadoop, files, target, codec, conf);
      Set<String> warnings = rewrite.check();
      assertThat(files("")).noneMatch(name -> name.contains("_pqstream-rewrite"));
      rewrite.run();
      rewrite.commit();
      return warnings;
    } finally {
      conf.keySet().forEach(context::remove);
    }
  }

  private List<Long> numbers(String name) throws IOException {
    // Spark's reader cannot open a local file with a colon in its name.
    Path plain = Files.copy(folder.resolve(name), scratch.resolve(UUID.randomUUID() + ".parquet"));
    return SharedSpark.session()
        .read()
        .parquet(plain.toString())
        .as(Encoders.LONG())
        .collectAsList();
  }

  private List<String> files(String name) throws IOException {
    Path root = folder.resolve(name);
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile)
          .map(path -> root.relativize(path).toString())
          .sorted()
          .toList();
    }
  }
}
