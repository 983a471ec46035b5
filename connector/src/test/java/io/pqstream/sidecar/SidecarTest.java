package io.pqstream.sidecar;

import static io.pqstream.io.SampleFiles.LONG_AGO;
import static io.pqstream.io.SampleFiles.parquet;
import static io.pqstream.io.SampleFiles.setTime;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.format.ByteRange;
import io.pqstream.format.ByteSource;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileVersion;
import io.pqstream.io.RemoteStore;
import io.pqstream.io.SampleFiles;
import io.pqstream.io.open.FileSources;
import io.pqstream.prune.Predicate;
import io.pqstream.prune.Value;
import io.pqstream.prune.ValueSet;
import io.pqstream.spark.sidecar.SidecarPlanner;
import io.pqstream.testing.ThriftFooters;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetOutputFormat.JobSummaryLevel;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SidecarTest {
  private static final String SCHEMA = "message m { required int32 key; required int64 noise; }";
  private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  @TempDir Path root;
  private final RemoteStore store = RemoteStore.start();
  private final Configuration configuration = RemoteStore.configuration();
  private final FileSources sources = new FileSources(configuration, FetchOptions.DEFAULT);
  private Path sidecar;

  @BeforeEach
  void writeFiles() throws IOException {
    sidecar = root.resolve("_metadata");
    parquet(root.resolve("a"), 1);
    parquet(root.resolve("b"), 2, 3, 2);
    parquet(Files.createDirectory(root.resolve("day=1 %3A")).resolve("c"), 3);
  }

  private org.apache.hadoop.fs.Path remoteRoot() {
    return new org.apache.hadoop.fs.Path(RemoteStore.uri(root));
  }

  private DatasetFolder folder() throws IOException {
    return new DatasetFolder(remoteRoot(), configuration);
  }

  private SidecarRefresh.Outcome writeOwn() throws IOException {
    return new SidecarRefresh(
            folder(), sources, files -> files.stream().map(this::summary).iterator())
        .run();
  }

  private FileSummary summary(Map.Entry<String, FileVersion> file) {
    try {
      return FileSummary.read(sources, file.getKey(), file.getValue());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("deprecation") // parquet-java has no other way to write one.
  private void writeWithParquetJava() throws IOException {
    List<org.apache.parquet.hadoop.Footer> footers = new ArrayList<>();
    for (FileVersion file : listing()) {
      footers.add(
          new org.apache.parquet.hadoop.Footer(file.hadoopPath(), readWithParquetJava(file)));
    }
    ParquetFileWriter.writeMetadataFile(configuration, remoteRoot(), footers, JobSummaryLevel.ALL);
    setTime(sidecar, LONG_AGO + 5000);
  }

  private ParquetMetadata readWithParquetJava(FileVersion file) throws IOException {
    FileStatus status = new FileStatus(file.length(), false, 1, 0, 0, file.hadoopPath());
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromStatus(status, configuration))) {
      return reader.getFooter();
    }
  }

  private void write(String writer) throws IOException {
    if (writer.equals("own")) {
      writeOwn();
    } else {
      writeWithParquetJava();
    }
    store.reads.clear();
  }

  private List<FileVersion> listing() throws IOException {
    return List.copyOf(folder().dataFiles().values());
  }

  private SidecarPlanner planner(SidecarMode mode) {
    return new SidecarPlanner(configuration, List.of(remoteRoot()), mode, FetchOptions.DEFAULT);
  }

  private static Sidecar.Query keyIs(int key) {
    return footer ->
        Predicate.test(footer.schema().leaves().get(0), ValueSet.of(List.of(Value.of(key))), false);
  }

  /** Returns the names of the files that planning keeps. */
  private List<String> kept(SidecarPlanner planner, int key) throws IOException {
    SidecarPlanner.Plan plan = planner.plan(listing(), keyIs(key));
    return listing().stream()
        .filter(plan::mayMatch)
        .map(file -> file.hadoopPath().getName())
        .toList();
  }

  private List<String> kept(int key) throws IOException {
    return kept(planner(SidecarMode.ANY), key);
  }

  private static Footer footerOf(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    return Footer.read(ByteSource.of(bytes), bytes.length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own", "parquet-java"})
  void dropsFilesAndGivesTheSchemaWithoutOpeningAny(String writer) throws IOException {
    write(writer);
    assertThat(kept(1)).containsExactly("a");
    assertThat(kept(3)).containsExactly("b", "c");
    assertThat(planner(SidecarMode.ANY).schemaFooter(listing()).schema().leaves())
        .hasToString("[key, noise]");
    assertThat(store.takeDataFiles()).isEmpty();
    assertThat(store.openStreams).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own", "parquet-java"})
  void dropsOnlyTheSplitsThatShareNoMatchingRowGroup(String writer) throws IOException {
    write(writer);
    SidecarPlanner.Plan plan = planner(SidecarMode.ANY).plan(listing(), keyIs(3));
    FileVersion file = listing().get(1);
    ByteRange match = footerOf(root.resolve("b")).extent(1);
    ByteRange before = new ByteRange(0, match.start());
    assertThat(plan.mayMatch(file, before)).isFalse();
    assertThat(plan.mayMatch(file, new ByteRange(0, match.start() + 1))).isTrue();
    assertThat(plan.mayMatch(file, new ByteRange(match.end() - 1, file.length()))).isTrue();
    assertThat(plan.mayMatch(file, new ByteRange(match.end(), file.length()))).isFalse();
    assertThat(plan.filesPruned()).isEqualTo(1);
    assertThat(plan.rowGroupsPruned()).isEqualTo(1);
    assertThat(plan.rowGroupsPruned(file, before)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own", "parquet-java"})
  void addedOverwrittenAndRemovedFilesAreHandledOneByOne(String writer) throws IOException {
    write(writer);
    long length = Files.size(root.resolve("a"));
    setTime(parquet(root.resolve("a"), 9), LONG_AGO + 9000);
    assertThat(root.resolve("a")).hasSize(length);
    parquet(root.resolve("added"), 9);
    Files.delete(root.resolve("b"));
    assertThat(kept(9)).containsExactly("a", "added");
    assertThat(planner(SidecarMode.ANY).schemaFooter(listing())).isNull();
  }

  @Test
  void oursNoticesAnOlderFileMovedIntoPlace() throws IOException {
    write("own");
    setTime(parquet(root.resolve("a"), 9), LONG_AGO - 1);
    assertThat(kept(9)).containsExactly("a");
  }

  @Test
  void oursNoticesALocalFileReplacedWithTheSameLengthAndTime() throws IOException {
    DatasetFolder local =
        new DatasetFolder(new org.apache.hadoop.fs.Path(root.toUri()), configuration);
    new SidecarRefresh(local, sources, files -> files.stream().map(this::summary).iterator()).run();
    OwnSidecar own = (OwnSidecar) Sidecar.read(sources, local.findSidecar());
    FileVersion listed =
        new FileVersion(local.pathOf("a"), Files.size(root.resolve("a")), LONG_AGO, null);
    assertThat(own.describes("a", listed)).isTrue();
    Files.move(
        parquet(root.resolve("new"), 9), root.resolve("a"), StandardCopyOption.REPLACE_EXISTING);
    assertThat(own.describes("a", listed)).isFalse();
  }

  @Test
  void oursReadsNoFooterWhileAnotherWriteCouldGetTheSameTime() throws IOException {
    long thisSecond = System.currentTimeMillis() / 1000 * 1000;
    setTime(root.resolve("a"), thisSecond);
    store.interference =
        read -> {
          assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(thisSecond + 1000);
          return read.length();
        };
    write("own");
    assertThat(kept(9)).isEmpty();
  }

  @Test
  void oursComparesEtagsWhereBothSidesHaveOne() {
    Manifest.Entry entry = new Manifest.Entry(new FileVersion("a", 10, 5000, "x"), 0, 0, 0, 0);
    assertThat(entry.describes(new FileVersion("a", 10, 5000, "y"))).isFalse();
    assertThat(entry.describes(new FileVersion("a", 10, 7000, "x"))).isTrue();
    assertThat(entry.describes(new FileVersion("a", 10, 5000, null))).isTrue();
    assertThat(entry.describes(new FileVersion("a", 10, 5001, null))).isFalse();
  }

  @Test
  void aForeignOneSpeaksOnlyForStrictlyOlderFilesWhoseLengthFits() throws IOException {
    write("parquet-java");
    setTime(root.resolve("a"), LONG_AGO + 5000);
    assertThat(kept(9)).containsExactly("a");
    parquet(root.resolve("a"), new int[10]);
    parquet(root.resolve("b"), 9);
    assertThat(kept(9)).containsExactly("a", "b");
    assertThat(planner(SidecarMode.ANY).schemaFooter(listing())).isNull();
  }

  @Test
  void aMergedForeignOneDoesNotSpeakForFilesWithOtherColumns() throws IOException {
    String more = "required int64 noise; optional int32 more;";
    String swapped = "optional int32 more; required int64 noise; required int32 key;";
    parquet(root.resolve("a"), "message m { required int32 key; " + more + " }", Map.of(), 1);
    parquet(root.resolve("swapped"), "message m { " + swapped + " }", Map.of(), 9);
    write("parquet-java");
    assertThat(kept(9)).containsExactly("b", "c", "swapped");
  }

  @ParameterizedTest
  @ValueSource(strings = {"own", "parquet-java"})
  void aPlanMadeBeforeTheListingSpeaksOnlyForUnchangedFiles(String writer) throws IOException {
    write(writer);
    SidecarPlanner.Plan plan = planner(SidecarMode.ANY).planUnlisted(keyIs(9));
    assertThat(listing()).noneMatch(plan::mayMatch);
    setTime(parquet(root.resolve("a"), 9), LONG_AGO + 9000);
    parquet(root.resolve("b"), 9);
    parquet(root.resolve("added"), 9);
    assertThat(listing().stream().filter(plan::mayMatch).map(file -> file.hadoopPath().getName()))
        .containsExactly("a", "added", "b");
  }

  @Test
  void theModeChoosesWhichAreTrusted() throws IOException {
    write("parquet-java");
    assertThat(kept(planner(SidecarMode.OWN), 1)).hasSize(3);
    write("own");
    assertThat(kept(planner(SidecarMode.OWN), 1)).hasSize(1);
    assertThat(kept(planner(SidecarMode.NONE), 1)).hasSize(3);
  }

  @Test
  void aPlannerFollowsASidecarThatComesChangesAndGoes() throws IOException {
    SidecarPlanner planner = planner(SidecarMode.ANY);
    assertThat(kept(planner, 1)).hasSize(3);
    write("own");
    assertThat(kept(planner, 1)).containsExactly("a");
    parquet(root.resolve("added"), 7);
    write("own");
    assertThat(kept(planner, 1)).containsExactly("a");
    Files.delete(sidecar);
    assertThat(kept(planner, 1)).hasSize(4);
  }

  @Test
  void noDamageToOursLosesAFile() throws IOException {
    write("own");
    byte[] sound = Files.readAllBytes(sidecar);
    Random random = new Random(1);
    for (int i = 0; i < 60; i++) {
      byte[] damaged = i % 10 == 0 ? Arrays.copyOf(sound, i * sound.length / 60) : sound.clone();
      if (i % 10 != 0) {
        damaged[random.nextInt(sound.length)] ^= (byte) (1 << random.nextInt(8));
      }
      setTime(Files.write(sidecar, damaged), LONG_AGO + 5000 + i);
      assertThat(kept(3)).contains("b", "c");
    }
  }

  @Test
  void aFlippedBoundInOursIsNoticed() throws IOException {
    write("own");
    byte[] bytes = Files.readAllBytes(sidecar);
    byte[] boundOfOne = {4, 1, 0, 0, 0};
    for (int at = 0; at + boundOfOne.length < bytes.length; at++) {
      if (Arrays.equals(bytes, at, at + boundOfOne.length, boundOfOne, 0, boundOfOne.length)) {
        bytes[at + 1] = 0;
      }
    }
    Files.write(sidecar, bytes);
    assertThat(kept(1)).containsExactly("a", "b", "c");
    assertThat(writeOwn().footersRead()).isEqualTo(3);
  }

  @Test
  void filesThatDoNotSuitTheScanAreKept() throws IOException {
    write("own");
    SidecarPlanner.Plan plan =
        planner(SidecarMode.ANY)
            .plan(
                listing(),
                footer -> {
                  throw new IllegalStateException("the column has another type");
                });
    assertThat(listing()).allMatch(plan::mayMatch);
  }

  @Test
  void eachFileIsJudgedByItsOwnWriterAndCalendar() throws IOException {
    parquet(root.resolve("b"), SCHEMA, Map.of("org.apache.spark.legacyDateTime", ""), 2);
    write("own");
    List<String> calendars = new ArrayList<>();
    planner(SidecarMode.ANY)
        .plan(
            listing(),
            footer -> {
              assertThat(footer.createdBy()).startsWith("parquet-mr");
              assertThat(footer.schema().leaves())
                  .map(footer::declaredOrder)
                  .containsOnly(Footer.DeclaredOrder.TYPE_DEFINED);
              calendars.add(footer.keyValue("org.apache.spark.legacyDateTime"));
              return Predicate.ALWAYS;
            });
    assertThat(calendars).containsExactly(null, "");
  }

  @Test
  void oursIsAStandardFile() throws IOException {
    parquet(root.resolve("a"), SCHEMA, Map.of(SPARK_SCHEMA, "first"), new int[20]);
    Files.writeString(root.resolve("_SUCCESS"), "not data");
    Files.writeString(Files.createDirectory(root.resolve("_temporary")).resolve("d"), "not data");
    Files.createFile(root.resolve("empty"));
    assertThat(writeOwn()).isEqualTo(new SidecarRefresh.Outcome(3, 24, 3));
    ParquetMetadata standard = readWithParquetJava(RemoteStore.list(sidecar));
    assertThat(standard.getBlocks().stream().map(block -> block.getPath()).distinct())
        .containsExactly("a", "b", "day=1 %3A/c");
    assertThat(standard.getFileMetaData().getKeyValueMetaData())
        .containsEntry(SPARK_SCHEMA, "first");
    FileMetaData raw = ThriftFooters.of(Files.readAllBytes(sidecar));
    assertThat(raw.getNum_rows()).isEqualTo(24 * SampleFiles.GROUP_ROWS);
    assertThat(raw.getRow_groups()).noneMatch(group -> group.isSetOrdinal());
  }

  @Test
  void oursCopiesRowGroupsAsThriftReadsThem() throws IOException {
    write("own");
    RowGroup expected = ThriftFooters.of(Files.readAllBytes(root.resolve("a"))).row_groups.get(0);
    expected.unsetOrdinal();
    expected.getColumns().forEach(chunk -> chunk.setFile_path("a"));
    assertThat(ThriftFooters.of(Files.readAllBytes(sidecar)).row_groups.get(0)).isEqualTo(expected);
  }

  @Test
  void oursDescribesFilesThatAreNewerThanTheReader() throws IOException {
    editFooter("a", footer -> ThriftFooters.withValues(footer, "codec", old -> 8));
    editFooter("b", footer -> ThriftFooters.withId(footer, "TYPE_ORDER", 9));
    write("own");
    assertThat(kept(1)).containsExactly("a", "b");
    assertThat(kept(9)).as("the bounds of b have an unknown order").containsExactly("b");
  }

  private void editFooter(String name, Function<FileMetaData, byte[]> encoder) throws IOException {
    byte[] bytes = Files.readAllBytes(root.resolve(name));
    byte[] edited = ThriftFooters.replace(bytes, encoder.apply(ThriftFooters.of(bytes)));
    setTime(Files.write(root.resolve(name), edited), LONG_AGO);
  }

  @Test
  void aRefreshReadsOnlyChangedFilesAndEqualsAFreshSidecar() throws IOException {
    write("own");
    setTime(parquet(root.resolve("b"), 8), LONG_AGO + 1);
    parquet(root.resolve("added"), 9);
    Files.delete(root.resolve("a"));
    assertThat(writeOwn().footersRead()).isEqualTo(2);
    assertThat(store.takeDataFiles()).containsExactlyInAnyOrder("b", "added");
    byte[] refreshed = Files.readAllBytes(sidecar);
    Files.delete(sidecar);
    writeOwn();
    assertThat(sidecar).hasBinaryContent(refreshed);
  }

  @Test
  void schemasThatDifferAreNamedAndTheOldSidecarStays() throws IOException {
    write("own");
    byte[] before = Files.readAllBytes(sidecar);
    parquet(
        root.resolve("wider"),
        "message m { required int32 key; required int64 noise; optional int32 more; }",
        Map.of(),
        1);
    parquet(
        root.resolve("dated"),
        "message m { required int32 key (DATE); required int64 noise; }",
        Map.of(),
        1);
    parquet(
        root.resolve("alike"),
        "message other { required int32 key (INT_32); required int64 noise; }",
        Map.of(),
        1);
    assertThatThrownBy(this::writeOwn)
        .hasMessageContainingAll(
            "differ from a:", "wider (optional int32 more", "dated (required int32 key (DATE)")
        .hasMessageNotContaining("alike");
    assertThat(sidecar).hasBinaryContent(before);
  }

  @Test
  void aWriteThatFailsLeavesNoTrace() throws IOException {
    write("own");
    byte[] before = Files.readAllBytes(sidecar);
    assertThatThrownBy(
            () ->
                folder()
                    .replaceSidecar(
                        out -> {
                          out.write(1);
                          throw new IOException("No space left on device");
                        }))
        .hasMessage("No space left on device");
    assertThat(sidecar).hasBinaryContent(before);
    assertThat(root).isDirectoryNotContaining("glob:**.tmp");
  }

  @Test
  void aFolderWithoutDataIsRefused(@TempDir Path empty) {
    root = empty;
    assertThatThrownBy(this::writeOwn).hasMessageContaining("no data file");
  }

  @Test
  void readsWhatPyarrowWrites() throws IOException {
    try (InputStream stored = SidecarTest.class.getResourceAsStream("pyarrow.sidecar")) {
      Files.copy(stored, sidecar);
    }
    FileVersion first =
        new FileVersion(RemoteStore.uri(root.resolve("day=1/part-0.parquet")), 924, LONG_AGO, null);
    FileVersion second =
        new FileVersion(RemoteStore.uri(root.resolve("day=2/part-0.parquet")), 928, LONG_AGO, null);
    SidecarPlanner.Plan plan = planner(SidecarMode.ANY).plan(List.of(first, second), keyIs(2));
    assertThat(plan.mayMatch(first)).isFalse();
    assertThat(plan.mayMatch(second)).isTrue();
  }

  /** The first release wrote this sidecar for the files of these tests. Never write it anew. */
  @Test
  void readsTheFirstStoredFormat() throws IOException {
    try (InputStream stored = SidecarTest.class.getResourceAsStream("v1.sidecar")) {
      Files.copy(stored, sidecar);
    }
    FileVersion file = new FileVersion(RemoteStore.uri(root.resolve("a")), 1311, LONG_AGO, null);
    assertThat(planner(SidecarMode.OWN).plan(List.of(file), keyIs(1)).mayMatch(file)).isTrue();
    assertThat(planner(SidecarMode.OWN).plan(List.of(file), keyIs(2)).mayMatch(file)).isFalse();
  }
}
