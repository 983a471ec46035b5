package io.pqstream.io;

interface CachedRanges {
  boolean holds(long start, long end);

  long endOfMissing(long start, long end);

  int read(long position, byte[] into, int offset, int length);

  void write(long position, byte[] bytes, int offset, int length);
}
