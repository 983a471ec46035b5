package io.pqstream.property;

import java.util.List;
import java.util.Random;

/** Random choices, for data that is too large or too interdependent to build from arbitraries. */
final class Draw extends Random {
  private static final long serialVersionUID = 1L;

  Draw(long seed) {
    super(seed * 0x9E3779B97F4A7C15L);
  }

  @SafeVarargs
  final <T> T oneOf(T... options) {
    return options[nextInt(options.length)];
  }

  <T> T from(List<T> options) {
    return options.get(nextInt(options.size()));
  }

  boolean oneIn(int odds) {
    return nextInt(odds) == 0;
  }

  byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    nextBytes(bytes);
    return bytes;
  }
}
