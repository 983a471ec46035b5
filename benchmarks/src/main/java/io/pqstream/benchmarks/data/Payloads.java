package io.pqstream.benchmarks.data;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.SplittableRandom;

/** Large values, each of which follows from its seed. */
public final class Payloads {
  private static final int VOCABULARY = 20_000;

  private Payloads() {}

  /**
   * Returns base64 text, which zstd compresses to three quarters. The length is a multiple of 4.
   */
  public static byte[] base64(long seed, int length) {
    byte[] bytes = new byte[length / 4 * 3];
    new SplittableRandom(seed).nextBytes(bytes);
    return Base64.getEncoder().encode(bytes);
  }

  /** Returns words whose frequencies fall off as a language's do: short matches, short literals. */
  public static byte[] text(long seed, int length) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[][] words = new byte[VOCABULARY][];
    for (int i = 0; i < words.length; i++) {
      StringBuilder word = new StringBuilder();
      random.ints(random.nextInt(2, 11), 'a', 'z' + 1).forEach(word::appendCodePoint);
      words[i] = word.append(' ').toString().getBytes(StandardCharsets.US_ASCII);
    }
    byte[] text = new byte[length];
    for (int end = 0; end < length; ) {
      byte[] word = words[(int) Math.pow(VOCABULARY, random.nextDouble()) - 1];
      int count = Math.min(word.length, length - end);
      System.arraycopy(word, 0, text, end, count);
      end += count;
    }
    return text;
  }
}
