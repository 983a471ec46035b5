package io.pqstream.diagnose;

import java.util.Arrays;
import java.util.List;

/** Counts pages by their uncompressed size, in a few classes. */
public final class PageSizes {
  /** Where each class but the last ends. Pages of the usual 1 MiB, give or take, share one. */
  private static final int[] LIMITS = {32 << 10, 256 << 10, 2 << 20, 16 << 20, 128 << 20, 1 << 30};

  public static final int CLASSES = LIMITS.length + 1;

  private final long[] counts = new long[CLASSES];

  /** Returns the sizes in a class, such as {@code under 2 MiB}. */
  public static String label(int sizeClass) {
    return sizeClass < LIMITS.length
        ? "under " + Text.size(LIMITS[sizeClass])
        : Text.size(LIMITS[sizeClass - 1]) + " or more";
  }

  void add(int bytes) {
    int sizeClass = 0;
    while (sizeClass < LIMITS.length && bytes >= LIMITS[sizeClass]) {
      sizeClass++;
    }
    counts[sizeClass]++;
  }

  List<Long> counts() {
    return Arrays.stream(counts).boxed().toList();
  }
}
