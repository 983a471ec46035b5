package io.pqstream.spark.sidecar;

import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.sidecar.Sidecar;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The last few sidecars that this driver opened. Opening one takes a pass over the whole file, and
 * a query asks for its schema and for each of its scans.
 */
final class RecentSidecars {
  private static final int MOST = 4;

  /** A sidecar read without a disk cache must be read again to get into one. */
  private record Key(FileVersion version, @Nullable String cacheDir) {}

  private static final Map<Key, SoftReference<Sidecar>> RECENT = new LinkedHashMap<>(MOST, 1, true);

  private RecentSidecars() {}

  static Sidecar read(FileSources sources, FileVersion version, FetchOptions options)
      throws IOException {
    if (!version.isCacheable()) {
      return Sidecar.read(sources, version);
    }
    Key key = new Key(version, options.cacheDir());
    Sidecar sidecar = find(key);
    if (sidecar == null) {
      sidecar = Sidecar.read(sources, version);
      remember(key, sidecar);
    }
    return sidecar;
  }

  private static synchronized @Nullable Sidecar find(Key key) {
    SoftReference<Sidecar> found = RECENT.get(key);
    return found == null ? null : found.get();
  }

  private static synchronized void remember(Key key, Sidecar sidecar) {
    RECENT.put(key, new SoftReference<>(sidecar));
    if (RECENT.size() > MOST) {
      RECENT.remove(RECENT.keySet().iterator().next());
    }
  }
}
