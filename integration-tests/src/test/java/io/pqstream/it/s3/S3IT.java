package io.pqstream.it.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pqstream.PqStream;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads {@code s3a://} through hadoop-aws from a real S3 server, over a link that can fail. */
@Tag("ci")
class S3IT {
  private static final String ROOT = "s3a://" + S3Server.BUCKET + "/";
  private static final String LARGE = ROOT + "large.parquet";

  @TempDir static Path scratch;
  @AutoClose private static S3Server server;
  @AutoClose private static FlakyLink link;
  @AutoClose private static SparkJvm jvm;
  private static long largeDigest;

  @BeforeAll
  static void start() throws Exception {
    server = new S3Server(scratch);
    link = new FlakyLink(server.port());
    Map<String, String> settings =
        Map.of(
            "endpoint", "http://127.0.0.1:" + link.port(),
            "endpoint.region", "us-east-1",
            "path.style.access", "true",
            "connection.ssl.enabled", "false",
            "aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key", S3Server.ACCESS_KEY,
            "secret.key", S3Server.SECRET_KEY,
            // Without S3A's own retries, the ones under test have to do the work.
            "retry.limit", "0",
            "attempts.maximum", "1");
    jvm =
        SparkJvm.start(
            List.of("-Daws.disableEc2Metadata=true", "-Dcom.amazonaws.sdk.disableEc2Metadata=true"),
            Stream.concat(
                    Stream.of("spark.serializer=org.apache.spark.serializer.KryoSerializer"),
                    settings.entrySet().stream()
                        .map(
                            each -> "spark.hadoop.fs.s3a." + each.getKey() + "=" + each.getValue()))
                .flatMap(setting -> Stream.of("--conf", setting))
                .toArray(String[]::new));
    largeDigest =
        jvm.call(
            spark -> {
              Dataset<Row> rows =
                  spark
                      .range(0, 400_000, 1, 1)
                      .selectExpr("id", "xxhash64(id) as a", "xxhash64(id, 1) as b");
              upload(spark, rows, LARGE);
              return digest(rows);
            });
  }

  @BeforeEach
  void mendLink() {
    link.drops.set(0);
    link.stalls.set(0);
    link.takeRequests();
  }

  /** Writes one file with Spark's own writer, and copies it to the bucket. */
  private static void upload(SparkSession spark, Dataset<Row> rows, String target)
      throws IOException {
    Path folder = Files.createTempDirectory(Path.of("").toAbsolutePath(), "upload");
    rows.write().mode("overwrite").parquet(folder.toString());
    try (Stream<Path> files = Files.list(folder)) {
      put(
          spark,
          target,
          Files.readAllBytes(
              files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow()));
    }
  }

  private static void put(SparkSession spark, String target, byte[] bytes) throws IOException {
    try (OutputStream out = bucket(spark).create(new org.apache.hadoop.fs.Path(target), true)) {
      out.write(bytes);
    }
  }

  private static FileSystem bucket(SparkSession spark) throws IOException {
    return new org.apache.hadoop.fs.Path(ROOT)
        .getFileSystem(spark.sparkContext().hadoopConfiguration());
  }

  private static long digest(Dataset<Row> rows) {
    return rows.selectExpr("bit_xor(xxhash64(*))").first().getLong(0);
  }

  private static long readLarge(String stallTimeout) {
    return jvm.call(
        spark ->
            digest(
                spark
                    .read()
                    .format("pqstream")
                    .option("pqstream.fetch.stallTimeout", stallTimeout)
                    .load(LARGE)));
  }

  private static List<String> dataFilesTouched() {
    return link.takeRequests().stream()
        .filter(request -> request.endsWith(".parquet"))
        .map(request -> request.substring(request.lastIndexOf('/') + 1))
        .distinct()
        .toList();
  }

  @Test
  void readsInFewRequests() {
    assertThat(readLarge("60s")).isEqualTo(largeDigest);
    assertThat(link.takeRequests())
        .filteredOn(request -> request.startsWith("GET"))
        .hasSizeBetween(1, 40);
  }

  @Test
  void resumesDroppedConnections() {
    link.drops.set(25);
    assertThat(readLarge("60s")).isEqualTo(largeDigest);
    assertThat(link.drops).hasValue(0);
  }

  @Test
  void resumesAStalledConnection() throws IOException {
    link.stalls.set(1);
    assertThat(readLarge("1s")).isEqualTo(largeDigest);
    assertThat(link.stalls).hasValue(0);
    assertThat(Files.readString(jvm.log())).contains("No byte arrived for");
  }

  @Test
  void aSidecarSparesTheOtherFilesAndACacheAll() {
    String table = ROOT + "table";
    String cache = scratch.resolve("cache").toString();
    jvm.run(
        spark -> {
          for (int part = 0; part < 4; part++) {
            upload(
                spark,
                spark.range(100 * part, 100 * part + 100, 1, 1).toDF(),
                table + "/" + part + ".parquet");
          }
          PqStream.writeSidecar(spark, table);
        });
    SparkJvm.Query<Long> query =
        spark ->
            spark
                .read()
                .format("pqstream")
                .option("cacheDir", cache)
                .load(table)
                .where("id between 210 and 219")
                .count();
    link.takeRequests();
    assertThat(jvm.call(query)).isEqualTo(10);
    assertThat(dataFilesTouched()).containsExactly("2.parquet");
    assertThat(jvm.call(query)).isEqualTo(10);
    assertThat(dataFilesTouched()).isEmpty();

    jvm.run(spark -> upload(spark, spark.range(215, 315, 1, 1).toDF(), table + "/3.parquet"));
    assertThat(jvm.call(query)).isEqualTo(15);
    jvm.run(spark -> PqStream.writeSidecar(spark, table));
    assertThat(jvm.call(query)).isEqualTo(15);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theStoreRefusesAnObjectReplacedUnderARead(boolean listingHasEtag) {
    String object = ROOT + "replaced-" + listingHasEtag;
    jvm.run(
        spark -> {
          byte[] bytes = new byte[300_000];
          put(spark, object, bytes);
          FileVersion listed =
              FileVersion.of(bucket(spark).listStatus(new org.apache.hadoop.fs.Path(object))[0]);
          assertThat(listed.etag()).isNotNull();
          Configuration hadoop = spark.sparkContext().hadoopConfiguration();
          FileSources sources = new FileSources(hadoop, FetchOptions.DEFAULT);
          try (FileSource source =
              sources.open(
                  new FileVersion(
                      listed.path(),
                      listed.length(),
                      listed.modificationTime(),
                      listingHasEtag ? listed.etag() : null))) {
            source.readFully(0, new byte[10], 0, 10);
            source.readFully(100_000, new byte[10], 0, 10);
            assertThat(sources.counters().requests()).isEqualTo(listingHasEtag ? 2 : 3);
            Arrays.fill(bytes, (byte) 1);
            put(spark, object, bytes);
            assertThatThrownBy(() -> source.readFully(200_000, new byte[10], 0, 10))
                .isInstanceOf(FileChangedException.class);
          }
        });
  }
}
