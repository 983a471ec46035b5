package io.pqstream.io.cache;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to change a cache, and the count of its bytes that all its JVMs share.
 *
 * <p>The count is raised before an entry is written, so a crash leaves it too high and never too
 * low; the next eviction counts afresh. The operating system frees the lock of a JVM that dies.
 */
final class CacheLedger implements Closeable {
  /** A process loses its lock when it closes any handle to the file, so threads take turns. */
  private static final Map<Path, Semaphore> TURNS = new ConcurrentHashMap<>();

  private static final long POLL_MILLIS = 2;

  private final Semaphore turn;
  private final RandomAccessFile file;

  private CacheLedger(Semaphore turn, RandomAccessFile file) {
    this.turn = turn;
    this.file = file;
  }

  /**
   * Returns the locked ledger, or null if others held it all the while or the wait was interrupted.
   */
  static @Nullable CacheLedger lock(CacheDirectory directory, long patienceMillis)
      throws IOException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(patienceMillis);
    Semaphore turn =
        TURNS.computeIfAbsent(directory.root().toRealPath(), root -> new Semaphore(1, true));
    try {
      if (!turn.tryAcquire(patienceMillis, TimeUnit.MILLISECONDS)) {
        return null;
      }
      RandomAccessFile file = null;
      boolean locked = false;
      try {
        CacheDirectory.createFile(directory.ledger());
        file = new RandomAccessFile(directory.ledger().toFile(), "rw");
        locked = tryLock(file);
        while (!locked && deadline - System.nanoTime() > 0) {
          Thread.sleep(POLL_MILLIS);
          locked = tryLock(file);
        }
        return locked ? new CacheLedger(turn, file) : null;
      } finally {
        if (!locked) {
          release(turn, file);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  private static boolean tryLock(RandomAccessFile file) throws IOException {
    try {
      return file.getChannel().tryLock() != null;
    } catch (OverlappingFileLockException heldThroughAnotherClassLoader) {
      return false;
    }
  }

  /** Returns the count, or -1 if the ledger is new or damaged. */
  long bytes() throws IOException {
    if (file.length() != 2 * Long.BYTES) {
      return -1;
    }
    file.seek(0);
    long bytes = file.readLong();
    return file.readLong() == ~bytes ? bytes : -1;
  }

  void setBytes(long bytes) throws IOException {
    file.seek(0);
    file.write(ByteBuffer.allocate(2 * Long.BYTES).putLong(bytes).putLong(~bytes).array());
    file.setLength(2 * Long.BYTES);
  }

  @Override
  public void close() throws IOException {
    release(turn, file);
  }

  private static void release(Semaphore turn, @Nullable RandomAccessFile file) throws IOException {
    try {
      if (file != null) {
        file.close();
      }
    } finally {
      turn.release();
    }
  }
}
