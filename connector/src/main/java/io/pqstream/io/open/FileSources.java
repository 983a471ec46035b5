package io.pqstream.io.open;

import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchCounters;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.ListedFile;
import io.pqstream.io.cache.DiskCache;
import io.pqstream.io.local.LocalFile;
import io.pqstream.io.remote.RemoteFile;
import io.pqstream.io.remote.RetryPolicy;
import io.pqstream.io.remote.StreamPool;
import java.io.IOException;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Opens the files of one task. Only that task's thread may call it. */
public final class FileSources {
  /** A shorter local file has one split, and a footer that is read about as fast as it is found. */
  private static final long SHORTEST_CACHED_LOCAL_FILE = 1 << 20;

  /**
   * Whether a scan has widened a read-ahead in this JVM, so that its later splits need not start
   * small. The tasks of one scan share one configuration, which no other scan has.
   */
  private static final Map<Configuration, AtomicBoolean> WIDENED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Configuration configuration;
  private final FetchOptions options;
  private final FetchCounters counters = new FetchCounters();
  private final Map<String, FileSystem> fileSystems = new HashMap<>();

  public FileSources(Configuration configuration, FetchOptions options) {
    this.configuration = configuration;
    this.options = options;
  }

  /**
   * Returns a source, which the caller closes. It makes no request until a read misses the caches.
   * That read throws {@link java.io.FileNotFoundException} if the file is gone, and {@link
   * FileChangedException} if it is not the given version.
   */
  public FileSource open(FileVersion version) throws IOException {
    Path path = version.hadoopPath();
    FileSystem fileSystem = fileSystem(path);
    if (LocalFile.canBypass(fileSystem)) {
      return new LocalFile(fileSystem, path, version, counters);
    }
    return new RemoteFile(
        new StreamPool(fileSystem, version, counters),
        version,
        DiskCache.rangesOf(version, options),
        RetryPolicy.of(configuration),
        widened(),
        counters);
  }

  /**
   * Returns the footer of a file, which other tasks may share.
   *
   * @throws CorruptFileException naming the file
   */
  public Footer footer(FileSource source) throws IOException {
    if (!(source instanceof ListedFile file) || !file.version().isCacheable()) {
      return readFooter(source);
    }
    if (file instanceof LocalFile) {
      if (file.length() < SHORTEST_CACHED_LOCAL_FILE) {
        return readFooter(file);
      }
      file.requireUnchanged();
    }
    return FooterCache.SHARED.footer(file.version(), options.cacheDir(), () -> readFooter(file));
  }

  public FetchCounters counters() {
    return counters;
  }

  /** With a disk cache each split starts small, so that a repeated query plans the same ranges. */
  private AtomicBoolean widened() {
    return options.cacheDir() != null
        ? new AtomicBoolean()
        : WIDENED.computeIfAbsent(configuration, scan -> new AtomicBoolean());
  }

  private static Footer readFooter(FileSource source) throws IOException {
    try {
      return Footer.read(source, source.length());
    } catch (CorruptFileException e) {
      if (source instanceof ListedFile file) {
        // A sound file looks truncated through the length of the file that it replaced.
        file.requireUnchanged();
      }
      throw e.in("file " + source.name());
    }
  }

  /** Keeps file systems, since Hadoop's own cache is slow to ask and may be switched off. */
  private FileSystem fileSystem(Path path) throws IOException {
    URI uri = path.toUri();
    String key = uri.getScheme() + "://" + uri.getAuthority();
    FileSystem fileSystem = fileSystems.get(key);
    if (fileSystem == null) {
      fileSystem = path.getFileSystem(configuration);
      fileSystems.put(key, fileSystem);
    }
    return fileSystem;
  }
}
