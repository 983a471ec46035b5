package io.pqstream.format;

/** The bytes of a file from {@code start} up to, and not including, {@code end}. */
public record ByteRange(long start, long end) {
  public long length() {
    return end - start;
  }
}
