package io.pqstream.io.open;

import io.pqstream.format.Footer;
import io.pqstream.io.FileVersion;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The footers used last in this JVM, so that the splits of a file fetch and parse it once. */
public final class FooterCache {
  static final FooterCache SHARED =
      new FooterCache(Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 32));

  /** An estimate of how much larger Thrift's objects are than their compact encoding. */
  private static final int EXPANSION = 10;

  private static final int ENTRY_BYTES = 1024;

  /** Reads a footer that is not cached. */
  @FunctionalInterface
  public interface Loader {
    Footer load() throws IOException;
  }

  /** A footer read without a disk cache must be read again to get into one. */
  private record Key(FileVersion version, @Nullable String cacheDir) {}

  private final long capacity;
  private final Map<Key, Footer> footers = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<Key> loading = new HashSet<>();
  private long weight;

  public FooterCache(long capacity) {
    this.capacity = capacity;
  }

  /** Returns the cached footer or loads it. Threads that want the same one load it only once. */
  public Footer footer(FileVersion version, @Nullable String cacheDir, Loader loader)
      throws IOException {
    Key key = new Key(version, cacheDir);
    Footer footer = findOrClaim(key);
    if (footer == null) {
      try {
        footer = loader.load();
      } finally {
        settle(key, footer);
      }
    }
    return footer;
  }

  private synchronized @Nullable Footer findOrClaim(Key key) throws InterruptedIOException {
    try {
      while (loading.contains(key)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + key.version().path());
    }
    Footer footer = footers.get(key);
    if (footer == null) {
      loading.add(key);
    }
    return footer;
  }

  private synchronized void settle(Key key, @Nullable Footer footer) {
    loading.remove(key);
    notifyAll();
    if (footer == null || weigh(key, footer) > capacity) {
      return;
    }
    footers.put(key, footer);
    weight += weigh(key, footer);
    Iterator<Map.Entry<Key, Footer>> oldestFirst = footers.entrySet().iterator();
    while (weight > capacity) {
      Map.Entry<Key, Footer> oldest = oldestFirst.next();
      weight -= weigh(oldest.getKey(), oldest.getValue());
      oldestFirst.remove();
    }
  }

  private static long weigh(Key key, Footer footer) {
    return ENTRY_BYTES + EXPANSION * (key.version().length() - footer.dataEnd());
  }
}
