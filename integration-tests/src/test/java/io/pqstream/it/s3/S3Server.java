package io.pqstream.it.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pqstream.it.harness.Project;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** S3Proxy in a process of its own, on loopback, with one bucket that it holds in memory. */
final class S3Server implements AutoCloseable {
  static final String ACCESS_KEY = "test-identity";
  static final String SECRET_KEY = "test-credential";
  static final String BUCKET = "bucket";

  private static final long PATIENCE_SECONDS = 180;

  private final Process process;
  private final Path log;
  private final int port;

  S3Server(Path directory) throws IOException, InterruptedException, GeneralSecurityException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = free.getLocalPort();
    }
    Path settings = directory.resolve("s3proxy.properties");
    Files.write(
        settings,
        List.of(
            "s3proxy.endpoint=http://127.0.0.1:" + port,
            "s3proxy.authorization=aws-v2-or-v4",
            "s3proxy.identity=" + ACCESS_KEY,
            "s3proxy.credential=" + SECRET_KEY,
            "s3proxy.ignore-unknown-headers=true",
            "jclouds.provider=transient",
            "jclouds.identity=unused",
            "jclouds.credential=unused"));
    log = directory.resolve("s3proxy.log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Project.root().resolve("integration-tests/target/s3proxy.jar").toString(),
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    boolean ready = false;
    try {
      createBucketOnceUp();
      ready = true;
    } finally {
      if (!ready) {
        close();
      }
    }
  }

  int port() {
    return port;
  }

  private void createBucketOnceUp()
      throws IOException, InterruptedException, GeneralSecurityException {
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    Instant deadline = Instant.now().plusSeconds(PATIENCE_SECONDS);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      try {
        HttpResponse<String> reply =
            client.send(bucketRequest(), HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != 200) {
          throw new IOException("S3Proxy refused the bucket: " + reply.body());
        }
        return;
      } catch (ConnectException notYet) {
        Thread.sleep(100);
      }
    }
    throw new IOException("S3Proxy did not start:\n" + Files.readString(log));
  }

  /** Signs with S3's version 2, which is short enough to need no SDK. */
  private HttpRequest bucketRequest() throws GeneralSecurityException {
    String date =
        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
            .format(ZonedDateTime.now(ZoneOffset.UTC));
    Mac mac = Mac.getInstance("HmacSHA1");
    mac.init(new SecretKeySpec(SECRET_KEY.getBytes(UTF_8), "HmacSHA1"));
    byte[] signature = mac.doFinal(("PUT\n\n\n" + date + "\n/" + BUCKET).getBytes(UTF_8));
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + BUCKET))
        .header("Date", date)
        .header(
            "Authorization",
            "AWS " + ACCESS_KEY + ":" + Base64.getEncoder().encodeToString(signature))
        .PUT(HttpRequest.BodyPublishers.noBody())
        .build();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
