package io.pqstream.io;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Fetched ranges, kept on a local disk. */
public final class DiskCache {
  /** What a cache holds: ranges of {@code files} remote files, which take {@code bytes} on disk. */
  public record Stats(long files, long entries, long bytes) {}

  private DiskCache() {}

  /** Counts what the cache in {@code dir} holds. */
  public static Stats stats(Path dir) throws IOException {
    throw new UnsupportedOperationException();
  }

  /** Deletes the entries of the cache in {@code dir}, and returns what they were. */
  public static Stats clear(Path dir) throws IOException {
    throw new UnsupportedOperationException();
  }

  static @Nullable CachedRanges rangesOf(FileVersion version, FetchOptions options) {
    return null;
  }
}
