package io.pqstream.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.release.FixedFileSystem.Bucket;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The files, the sidecar and the disk cache that the last release wrote still serve. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"DataFrame", "SQL path"})
class StoredFormatsTest {
  private final SparkSession spark = SharedSpark.session().newSession();
  private final String route;

  StoredFormatsTest(String route) {
    this.route = route;
  }

  @BeforeEach
  void activateSession() {
    SparkSession.setActiveSession(spark);
  }

  @AfterEach
  void restoreSession() {
    SparkSession.setActiveSession(SharedSpark.session());
  }

  @Test
  void readsEveryValueOfTheFiles() throws URISyntaxException {
    spark.conf().set("spark.pqstream.sidecar", "false");
    assertRows(freshBucket(), "true");
  }

  @Test
  void opensOnlyTheFileThatTheSidecarCannotRuleOut() throws URISyntaxException {
    // Under "true" it would also pass as another writer's sidecar.
    spark.conf().set("spark.pqstream.sidecar", "own");
    Bucket pruned = freshBucket();
    assertRows(pruned, "id = 150");
    assertThat(dataFiles(pruned)).singleElement().asString().contains("part=1");

    spark.conf().set("spark.pqstream.sidecar", "false");
    Bucket unpruned = freshBucket();
    assertRows(unpruned, "id = 150");
    assertThat(dataFiles(unpruned)).hasSize(3);
  }

  @Test
  void opensNothingThatTheCacheHolds(@TempDir Path filled, @TempDir Path empty)
      throws IOException, URISyntaxException {
    Bucket bucket = FixedFileSystem.mount(spark, Fixtures.CACHED_BUCKET, Fixtures.released());
    copyCache(Fixtures.usersCache(filled));
    spark.conf().set("spark.pqstream.cacheDir", filled.toString());
    assertRows(bucket, "true");
    assertThat(bucket.opened()).isEmpty();

    spark.conf().set("spark.pqstream.cacheDir", empty.toString());
    assertRows(bucket, "true");
    assertThat(dataFiles(bucket)).hasSize(3);
  }

  /** Mounts the files under a new name, of which the JVM can remember no footer. */
  private Bucket freshBucket() throws URISyntaxException {
    return FixedFileSystem.mount(spark, "bucket-" + UUID.randomUUID(), Fixtures.released());
  }

  private void assertRows(Bucket bucket, String condition) {
    String path = bucket.uri(Fixtures.TABLE);
    Dataset<Row> table =
        route.equals("DataFrame")
            ? spark.read().format("pqstream").load(path)
            : spark.sql("select * from pqstream.`" + path + "`");
    assertThat(json(table.where(condition)))
        .isNotEmpty()
        .isEqualTo(json(Fixtures.rows(spark).where(condition)));
  }

  private static List<String> json(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(Row::json).sorted().toList();
  }

  private static List<String> dataFiles(Bucket bucket) {
    return bucket.opened().stream().filter(path -> path.endsWith(".parquet")).toList();
  }

  private static void copyCache(Path target) throws IOException, URISyntaxException {
    Path source = Fixtures.released().resolve("cache");
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(source.relativize(file)));
      }
    }
    Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwx------"));
  }
}
