package io.pqstream.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.diagnose.DataFiles;
import io.pqstream.format.Annotation;
import io.pqstream.format.ByteSource;
import io.pqstream.format.Footer;
import io.pqstream.format.ThriftStructs;
import io.pqstream.prune.PrunedFile;
import io.pqstream.testing.FileGroups;
import io.pqstream.testing.SharedSpark;
import io.pqstream.testing.ThriftFooters;
import io.pqstream.write.WrittenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewriteTest {
  private static final Map<String, String> THROUGH_SPARK =
      Map.of("spark.pqstream.fallback", "always");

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

    assertThat(rewrite("in/k=[01]", "out")).isEmpty();
    assertThat(files("out")).containsExactly("k=0/data_0.parquet", "k=1/data_0.parquet");
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, OPTIMIZE",
    "metadata/v1.metadata.json, rewrite_data_files",
    ".hoodie/hoodie.properties, run_clustering",
    "_spark_metadata/0, follows the log"
  })
  void refusesATableFromAnyFolderAboveOrWithin(String log, String advice) throws Exception {
    Path table = Files.createDirectories(folder.resolve("in/db/t"));
    Run.duckDbCopy("select range n, n % 3 k from range(9)", table + "/data", ", partition_by k");
    Files.createDirectories(table.resolve(log).getParent());
    Files.writeString(table.resolve(log), "{}");

    for (String input :
        List.of(
            "in",
            "in/db/t",
            "in/*/t/data",
            "in/db/t/data/k=[01]",
            "in/db/t/data/k=0/data_0.parquet")) {
      Run run = Run.of("rewrite", folder + "/" + input, folder + "/out");
      assertThat(run.exitCode()).isEqualTo(1);
      assertThat(run.err()).contains(table + ": ", advice);
    }
    assertThat(folder.toFile().list()).containsExactly("in");
  }

  @Test
  void aFolderThatIsMerelyNamedMetadataIsNoLog() throws Exception {
    Run.duckDbCopy("select range n, n % 3 k from range(9)", folder + "/in", ", partition_by k");
    Files.writeString(
        Files.createDirectory(folder.resolve("metadata")).resolve("in.metadata.json"), "{}");
    Configuration hadoop = new Configuration();
    assertThatCode(() -> TableFolders.refuse(hadoop, DataFiles.list(hadoop, folder + "/in")))
        .doesNotThrowAnyException();
  }

  @Test
  void refusesToLoseTheOrderOfCategories() throws Exception {
    Run.duckDbCopy(
        "select 'low' size",
        folder + "/in.parquet",
        ", kv_metadata {'pandas': '{\"ordered\": true}'}");
    assertThatThrownBy(() -> rewrite("in.parquet", "out.parquet"))
        .hasMessageContaining("--drop-category-order");
    assertThat(folder.toFile().list()).containsExactly("in.parquet");
  }

  @Test
  void keepsTypesThatSparkLacks() throws Exception {
    Run.duckDbCopy(
        "select 1 i, 1.5 d, 'a' s, now() t, date '2000-01-01' dated, 1 \"a.b\", [1::utinyint] list,"
            + " '2026-01-01'::timestamp_ns nanos, uuid() u, interval 1 day span, time '10:30:00'"
            + " clock",
        folder + "/in.parquet",
        ", field_ids 'auto', kv_metadata {'huggingface': '{}', 'raw': '\\xFF\\x00'::blob}");
    assertThat(rewrite("in.parquet", "out.parquet")).isEmpty();
    assertFaithful("in.parquet", "out.parquet");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET_1_0", "PARQUET_2_0"})
  void keepsEveryLevelAndBit(String version) throws Exception {
    Random random = new Random(1);
    String fields =
        """
  required int96 instant = 7; optional fixed_len_byte_array(100) digest; repeated boolean flags;
  optional int64 big (INTEGER(64,false)); required float ratio;
  optional group old (LIST) { repeated group array { required binary name (ENUM); repeated double sizes; } }
  """;
    byte[] file =
        PrunedFile.write(
                fields,
                3,
                5000,
                layout ->
                    layout
                        .withDictionaryEncoding(true)
                        .withPageSize(4096)
                        .withMinRowCountForPageSizeCheck(5000),
                (row, i) -> {
                  row.add("instant", new NanoTime(2_460_000, i));
                  row.add("ratio", Float.intBitsToFloat(random.nextInt()));
                  if (i % 3 > 0) {
                    row.append("digest", Binary.fromString("%100d".formatted(i % 50)))
                        .append("big", random.nextLong());
                    Group list = row.addGroup("old");
                    for (int left = random.nextInt(4); left > 0; left--) {
                      row.add("flags", random.nextBoolean());
                      Group element = list.addGroup(0).append("name", "n" + left);
                      random.doubles(random.nextInt(3)).forEach(size -> element.add("sizes", size));
                    }
                  }
                })
            .bytes();
    Files.write(folder.resolve("in.parquet"), file);
    Map<String, String> conf =
        Map.of(
            "spark.pqstream.pageSize",
            "8k",
            "spark.pqstream.compression.old.name",
            "gzip",
            "parquet.writer.version",
            version);
    assertThat(rewrite("in.parquet", "out.parquet", null, conf)).isEmpty();

    FileMetaData copy = ThriftFooters.of(Files.readAllBytes(folder.resolve("out.parquet")));
    assertThat(copy.getSchema()).isEqualTo(ThriftFooters.of(file).getSchema());
    assertThat(copy.getRow_groups().get(0).getColumns())
        .map(chunk -> chunk.getMeta_data().getCodec().name())
        .containsExactly("ZSTD", "ZSTD", "ZSTD", "ZSTD", "ZSTD", "GZIP", "ZSTD");
    assertThat(records("out.parquet")).hasSize(15_000).isEqualTo(records("in.parquet"));
    assertThat(
            copy.getRow_groups()
                .get(0)
                .getColumns()
                .get(1)
                .getMeta_data()
                .getStatistics()
                .getMin_value())
        .as("a bound of digest, which cannot be cut")
        .isNull();
    String large = "select count(*) from '%s' where big > 9300000000000000000";
    assertThat(duckDb(large, "out.parquet"))
        .isEqualTo(duckDb(large, "in.parquet"))
        .doesNotContain("0");
  }

  @Test
  void keepsAFileGroupUnlessItPointsIntoItsOwnFile() throws Exception {
    FileGroups.Reference elsewhere = new FileGroups.Reference("s3://b/k", 4, 9);
    Files.write(folder.resolve("in.parquet"), FileGroups.write(new byte[] {1}, elsewhere));
    assertThat(rewrite("in.parquet", "out.parquet")).isEmpty();
    byte[] copy = Files.readAllBytes(folder.resolve("out.parquet"));
    assertThat(
            Footer.read(ByteSource.of(copy), copy.length)
                .schema()
                .root()
                .children()
                .get(0)
                .annotation())
        .isEqualTo(Annotation.Simple.FILE);

    for (String uri : new String[] {null, ""}) {
      Files.write(
          folder.resolve("own.parquet"),
          FileGroups.write(elsewhere, new byte[] {1}, new FileGroups.Reference(uri, 4, 9)));
      assertThatThrownBy(() -> rewrite("own.parquet", "lost.parquet"))
          .hasMessageContainingAll(
              "own.parquet", "FILE column file points at bytes elsewhere in its own file");
    }
    assertThatThrownBy(() -> rewrite("own.parquet", "lost.parquet", null, THROUGH_SPARK))
        .hasMessageContaining("no type for the FILE column file");
    assertThat(folder.resolve("lost.parquet")).doesNotExist();
  }

  @Test
  void aCopyThroughSparkKeepsColumnsThatSparksRecordedSchemaLacks() throws Exception {
    String stale = StructType.fromDDL("n int, s struct<x int>").json();
    duckDbWithSparkSchema("select 1 n, {'x': 2, 'added': 3} s", stale);
    assertThat(rewrite("in.parquet", "out.parquet", null, THROUGH_SPARK))
        .singleElement()
        .asString()
        .contains("gets Spark's types");

    assertThat(SharedSpark.session().read().parquet(folder + "/out.parquet").head().json())
        .isEqualTo("{\"n\":1,\"s\":{\"x\":2,\"added\":3}}");
  }

  @Test
  void keepsAUserDefinedTypeWhoseClassIsMissing() throws Exception {
    String type = "{'type':'udt','class':'some.Point','pyClass':null,'sqlType':'integer'}";
    String schema =
        "{'type':'struct','fields':[{'name':'p','type':%s,'nullable':true,'metadata':{}}]}"
            .formatted(type);
    duckDbWithSparkSchema("select 1 p", schema.replace('\'', '"'));

    assertThat(rewrite("in.parquet", "out.parquet")).isEmpty();
    assertFaithful("in.parquet", "out.parquet");
  }

  @Test
  void warnsOfWhatReadersTakeFromOutsideTheSchema() throws Exception {
    byte[] file =
        PrunedFile.write(
                "required int96 t;",
                1,
                1,
                layout -> {},
                (row, i) -> row.add(0, new NanoTime(2_460_000, 1)))
            .bytes();
    FileMetaData footer = ThriftFooters.of(file).setCreated_by("impala version 4.0.0");

    Files.write(
        folder.resolve("in.parquet"), ThriftFooters.replace(file, ThriftStructs.toBytes(footer)));
    assertThat(rewrite("in.parquet", "out.parquet"))
        .map(warning -> warning.split(" ", 2)[0])
        .containsExactly("INT96");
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
            "spark.sql.files.maxRecordsPerFile", "5");

    rewrite("in", "usual");
    Set<String> warnings = rewrite("in", "set", null, conf);
    rewrite("in", "named", "snappy", conf);

    assertThat(Run.of("inspect", folder + "/usual").out()).contains("ZSTD", "in 2 row groups");
    assertThat(Run.of("inspect", folder + "/set").out()).contains("GZIP", "40 rows in 1 row group");
    assertThat(Run.of("inspect", folder + "/named").out()).contains("SNAPPY");
    assertThat(files("usual")).containsExactly("a.parquet");
    assertThat(files("set")).contains("_metadata");
    assertThat(warnings).isEmpty();
  }

  /** Pages of 100 rows are none that the copy would get by encoding. */
  @Test
  void copiesOrdinaryPagesAndCutsHugeOnes() throws Exception {
    SharedSpark.session()
        .range(0, 300, 1, 1)
        .selectExpr("id", "string(id % 7) word", "repeat(sha1(string(id)), 1000) text")
        .write()
        .option("compression", "zstd")
        .option("parquet.page.row.count.limit", 100)
        .option("parquet.page.size", 1 << 26)
        .option("parquet.page.size.row.check.min", 100)
        .parquet(folder + "/in");
    assertThat(rewrite("in", "out")).isEmpty();

    WrittenFile original = WrittenFile.onlyIn(folder.resolve("in"));
    WrittenFile copy = WrittenFile.onlyIn(folder.resolve("out"));
    for (int leaf = 0; leaf < 2; leaf++) {
      assertThat(copy.pages(leaf))
          .hasSize(3 + leaf)
          .map(PageHeader::getCrc)
          .isEqualTo(original.pages(leaf).stream().map(PageHeader::getCrc).toList());
    }
    assertThat(original.pages(2)).allMatch(page -> page.getUncompressed_page_size() > 3 << 20);
    assertThat(copy.pages(2)).allMatch(page -> page.getUncompressed_page_size() < 1_100_000);
    assertThat(copy.rows().toString()).isEqualTo(original.rows().toString());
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

  /** Asserts that DuckDB sees the same schema, keys and rows in two files. */
  private void assertFaithful(String original, String copy) throws SQLException {
    for (String query :
        List.of(
            "select t::varchar from (select * exclude (file_name) from parquet_schema('%s')) t",
            "select t::varchar from (select key, value from parquet_kv_metadata('%s')) t",
            "select t::varchar from '%s' t")) {
      assertThat(duckDb(query, copy)).isNotEmpty().isEqualTo(duckDb(query, original));
    }
  }

  private List<String> duckDb(String query, String file) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query.formatted(folder.resolve(file)))) {
      while (result.next()) {
        rows.add(result.getString(1));
      }
    }
    return rows;
  }

  /** Returns the records as parquet-java assembles them. */
  private List<String> records(String file) throws IOException {
    List<String> records = new ArrayList<>();
    try (ParquetReader<Group> reader =
        ParquetReader.builder(
                new GroupReadSupport(), new org.apache.hadoop.fs.Path(folder + "/" + file))
            .build()) {
      for (Group record = reader.read(); record != null; record = reader.read()) {
        records.add(record.toString());
      }
    }
    return records;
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
    SparkConf before = context.clone();
    conf.forEach(context::set);
    SparkSession spark = SharedSpark.session().newSession();
    conf.forEach(spark.conf()::set);
    Configuration hadoop = new Configuration();
    String input = folder + "/" + in;
    DataFiles files = DataFiles.list(hadoop, input);
    try (RewriteTarget target = RewriteTarget.claim(hadoop, input, files, folder + "/" + out)) {
      Rewrite rewrite = new Rewrite(spark, hadoop, files, target, codec, false, conf);
      Set<String> warnings = rewrite.check(false);
      assertThat(files("")).noneMatch(name -> name.contains("_pqstream-rewrite"));
      rewrite.run();
      rewrite.commit();
      return warnings;
    } finally {
      conf.keySet().forEach(context::remove);
      conf.keySet().stream()
          .filter(before::contains)
          .forEach(key -> context.set(key, before.get(key)));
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
