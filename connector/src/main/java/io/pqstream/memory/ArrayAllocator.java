package io.pqstream.memory;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Allocates arrays that cannot spill, and keeps their total. It first spills the pool's chunks if
 * an array would not fit; a failure to do so leaves as an {@link UncheckedIOException}, so that
 * code which only appends a value declares none.
 *
 * <p>Empty arrays are free, so an owner can start with a shared one and free whatever it holds.
 */
public final class ArrayAllocator {
  private static final int ARRAY_HEADER = 16;

  private final ChunkPool pool;
  private long held;

  public ArrayAllocator(ChunkPool pool) {
    this.pool = pool;
  }

  /** Returns the bytes of the arrays that were allocated and not freed. */
  public long held() {
    return held;
  }

  public byte[] bytes(long length) {
    long size = makeRoom(length);
    byte[] array = pool.budget().allocate(size, () -> new byte[Math.toIntExact(length)]);
    held += size;
    return array;
  }

  public int[] ints(int length) {
    long size = makeRoom((long) length * Integer.BYTES);
    int[] array = pool.budget().allocate(size, () -> new int[length]);
    held += size;
    return array;
  }

  public void free(byte[] array) {
    release(array.length);
  }

  public void free(int[] array) {
    release((long) array.length * Integer.BYTES);
  }

  private long makeRoom(long contents) {
    long size = retainedSize(contents);
    try {
      pool.makeRoom(size);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return size;
  }

  private void release(long contents) {
    long size = retainedSize(contents);
    held -= size;
    pool.budget().release(size);
  }

  private static long retainedSize(long contents) {
    return contents == 0 ? 0 : contents + ARRAY_HEADER;
  }
}
