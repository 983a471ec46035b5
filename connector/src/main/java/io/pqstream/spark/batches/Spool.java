package io.pqstream.spark.batches;

import io.pqstream.memory.MemoryBudget;
import io.pqstream.memory.SpillFile;
import io.pqstream.memory.Workspace;
import io.pqstream.spark.shim.DriverLine;
import io.pqstream.spark.task.RunningTask;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/**
 * A file on the driver, to which the tasks of one stage add pieces. They would not be safe on an
 * executor, which may be given back while the caller iterates. What a failed task added is never
 * read, since only a task's result tells where its pieces are.
 */
record Spool(DriverLine driver, UUID id) implements Serializable {
  private static final int MESSAGE_BYTES = 1 << 20;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Map<UUID, Store> STORES = new ConcurrentHashMap<>();

  /** Returns a spool that is deleted at the latest when nothing refers to {@code owner}. */
  static Spool open(DriverLine driver, Object owner) {
    UUID id = UUID.randomUUID();
    STORES.put(id, new Store());
    CLEANER.register(owner, () -> delete(id));
    return new Spool(driver, id);
  }

  /** Returns the places of the piece's messages. */
  long[] add(InputStream piece, int length) throws IOException {
    long[] places = new long[(length - 1) / MESSAGE_BYTES + 1];
    for (int i = 0; i < places.length; i++) {
      byte[] part = piece.readNBytes(MESSAGE_BYTES);
      places[i] = driver.ask(() -> store().append(part), Long.class);
    }
    return places;
  }

  byte[] read(long[] places, int length) throws IOException {
    byte[] piece = new byte[length];
    for (int i = 0; i < places.length; i++) {
      long place = places[i];
      int count = Math.min(MESSAGE_BYTES, length - i * MESSAGE_BYTES);
      byte[] part = driver.ask(() -> store().read(place, count), byte[].class);
      System.arraycopy(part, 0, piece, i * MESSAGE_BYTES, count);
    }
    return piece;
  }

  void delete() throws IOException {
    driver.ask(() -> delete(id), Boolean.class);
  }

  private static boolean delete(UUID id) {
    Store store = STORES.remove(id);
    if (store != null) {
      store.close();
    }
    return store != null;
  }

  private Store store() {
    Store store = STORES.get(id);
    if (store == null) {
      throw new IllegalStateException("toLocalIterator() is done with this partition");
    }
    return store;
  }

  private static final class Store {
    private final Workspace workspace =
        new Workspace(
            MemoryBudget.of(0),
            RunningTask::newSpillPath,
            SparkEnv.get().conf().getBoolean("spark.io.encryption.enabled", false));
    private @Nullable SpillFile file;

    private SpillFile file() throws IOException {
      if (file == null) {
        file = workspace.newSpillFile();
      }
      return file;
    }

    synchronized long append(byte[] part) {
      try {
        long place = file().length();
        file().append(part, 0, part.length);
        return place;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    synchronized byte[] read(long place, int count) {
      try {
        byte[] part = new byte[count];
        file().readFully(place, part, 0, count);
        return part;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    synchronized void close() {
      try {
        workspace.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
