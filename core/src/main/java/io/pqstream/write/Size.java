package io.pqstream.write;

/** What some entries take in a file, and before they are encoded. */
record Size(long stored, long data) {
  static final Size NONE = new Size(0, 0);

  Size plus(Size other) {
    return new Size(stored + other.stored, data + other.data);
  }

  /** Returns the share of some rows among {@code all}, rounded up. */
  Size of(long rows, long all) {
    return new Size(
        (long) Math.ceil((double) stored / all * rows),
        (long) Math.ceil((double) data / all * rows));
  }
}
