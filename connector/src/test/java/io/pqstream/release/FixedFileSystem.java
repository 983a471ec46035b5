package io.pqstream.release;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;

/**
 * Shows a local folder as {@code fixed://bucket/}, with one modification time for all files.
 * Sidecars and caches know a file by its path and time, and a checkout keeps neither.
 */
public final class FixedFileSystem extends RawLocalFileSystem {
  private static final String SCHEME = "fixed";
  private static final long MODIFIED = 1_700_000_000_123L;
  private static final Map<String, Bucket> BUCKETS = new ConcurrentHashMap<>();

  /** A mounted folder, and the paths of the files that have been opened in it. */
  record Bucket(String name, File folder, Set<String> opened) {
    String uri(String path) {
      return SCHEME + "://" + name + "/" + path;
    }
  }

  private URI uri;

  static Bucket mount(SparkSession spark, String name, java.nio.file.Path folder) {
    spark.conf().set("fs." + SCHEME + ".impl", FixedFileSystem.class.getName());
    Bucket bucket = new Bucket(name, folder.toFile(), ConcurrentHashMap.newKeySet());
    BUCKETS.put(name, bucket);
    return bucket;
  }

  @Override
  public void initialize(URI name, Configuration configuration) throws IOException {
    uri = URI.create(SCHEME + "://" + name.getAuthority() + "/");
    super.initialize(name, configuration);
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public URI getUri() {
    // The superclass asks while it is being constructed.
    return uri == null ? URI.create(SCHEME + ":///") : uri;
  }

  @Override
  public File pathToFile(Path path) {
    return new File(bucket().folder(), path.toUri().getPath());
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) {
      throw new FileNotFoundException(path.toString());
    }
    return new FileStatus(
        file.length(), file.isDirectory(), 1, 1 << 27, MODIFIED, makeQualified(path));
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    bucket().opened().add(path.toUri().getPath());
    return super.open(path, bufferSize);
  }

  private Bucket bucket() {
    return BUCKETS.get(uri.getAuthority());
  }
}
