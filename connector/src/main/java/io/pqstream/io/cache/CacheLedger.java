package io.pqstream.io.cache;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.OverlappingFileLockException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * The lock file of a cache, which also holds the count of its bytes for all JVMs.
 *
 * <p>The count is raised before an entry is written, so a crash leaves it too high and never too
 * low; the next eviction counts afresh. The operating system frees the lock of a JVM that dies.
 */
final class CacheLedger implements Closeable {
  private static final long POLL_MILLIS = 2;

  private final Lock turn;
  private final RandomAccessFile file;

  private CacheLedger(Lock turn, RandomAccessFile file) {
    this.turn = turn;
    this.file = file;
  }

  /**
   * Returns the locked ledger, or null if others held it all the while or the wait was interrupted.
   *
   * @param turn taken first, since a process loses its lock when any thread closes the file
   */
  static @Nullable CacheLedger lock(CacheDirectory directory, Lock turn, long patienceMillis)
      throws IOException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(patienceMillis);
    try {
      if (!turn.tryLock(patienceMillis, TimeUnit.MILLISECONDS)) {
        return null;
      }
      RandomAccessFile file = null;
      boolean locked = false;
      try {
        CacheDirectory.createFile(directory.ledger());
        file = new RandomAccessFile(directory.ledger().toFile(), "rw");
        while (!(locked = tryLock(file)) && deadline - System.nanoTime() > 0) {
          Thread.sleep(POLL_MILLIS);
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
    } catch (OverlappingFileLockException heldElsewhereInThisJvm) {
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

  private static void release(Lock turn, @Nullable RandomAccessFile file) throws IOException {
    try {
      if (file != null) {
        file.close();
      }
    } finally {
      turn.unlock();
    }
  }
}
