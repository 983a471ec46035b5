package io.pqstream.io.remote;

import io.pqstream.format.ByteRange;
import io.pqstream.io.FetchCounters;
import io.pqstream.io.FileVersion;
import io.pqstream.io.ListedFile;
import io.pqstream.io.ReadAhead;
import io.pqstream.io.cache.CachedRanges;
import io.pqstream.io.remote.StreamPool.Vouch;
import io.pqstream.memory.MemoryBudget;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A file where each request is dear. Bytes come from the disk cache, else from the file's tail if
 * that was fetched with the footer, else from the store.
 */
public final class RemoteFile extends ListedFile {
  private static final int LONGEST_FETCH = 4 << 20;
  private static final int SHORTEST_TAIL = 64 << 10;
  private static final int LONGEST_TAIL = 256 << 10;

  /** With its default settings, Spark gives a file of up to this length to one task. */
  private static final int LONGEST_UNSPLIT = 4 << 20;

  private final StreamPool streams;
  private final @Nullable CachedRanges cache;
  private final RetryPolicy policy;
  private final AtomicBoolean widened;
  private final FetchCounters counters;
  private final Set<Fetch> pending = new HashSet<>();

  /** The last bytes of the file. Only those that somebody reads go into the disk cache. */
  private byte[] tail = {};

  public RemoteFile(
      StreamPool streams,
      FileVersion version,
      @Nullable CachedRanges cache,
      RetryPolicy policy,
      AtomicBoolean widened,
      FetchCounters counters) {
    super(version);
    this.streams = streams;
    this.cache = cache;
    this.policy = policy;
    this.widened = widened;
    this.counters = counters;
  }

  @Override
  public void readFully(long position, byte[] into, int offset, int length) throws IOException {
    requireWithin(position, length);
    boolean readsTrailer = length > 0 && length < SHORTEST_TAIL && position + length == length();
    if (readsTrailer && tail.length == 0 && (cache == null || !cache.holds(position, length()))) {
      fetchTail();
    }
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, LONGEST_FETCH);
      System.arraycopy(await(start(position + done, count)), 0, into, offset + done, count);
      done += count;
    }
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public ReadAhead readAhead(List<List<ByteRange>> lanes, long bytes, MemoryBudget budget) {
    return new RemoteReadAhead(this, lanes, bytes, budget, widened);
  }

  /** Starts to fetch a range. The caller must {@link #await} or {@link #cancel} it. */
  Fetch start(long position, int length) {
    byte[] knownTail = tail;
    Fetch fetch =
        register(
            position,
            length,
            (bytes, from, progress) -> fill(position, bytes, from, knownTail, progress));
    if (position >= length() - tail.length) {
      fetch.runHere();
    } else {
      fetch.start();
    }
    return fetch;
  }

  /** Waits for a fetch, and meanwhile watches all of this file's fetches for stalls. */
  byte[] await(Fetch fetch) throws IOException {
    try {
      while (!fetch.awaitOutcome(policy.stallMillis() / 4 + 1)) {
        pending.forEach(Fetch::replaceIfStalled);
      }
      return fetch.result();
    } finally {
      cancel(fetch);
      counters.creditToTask();
    }
  }

  void cancel(Fetch fetch) {
    pending.remove(fetch);
    fetch.cancel();
  }

  /**
   * Fetches enough to hold a usual footer. Its version needs no check of its own if no other bytes
   * are fetched, or their check covers it. That fails where the disk cache may hold older bytes,
   * and where one split may be counted or pruned by this footer after another has read the old
   * file.
   */
  private void fetchTail() throws IOException {
    long guess = Math.max(SHORTEST_TAIL, Math.min(LONGEST_TAIL, length() / 1024));
    int size = (int) Math.min(length(), guess);
    long start = length() - size;
    Vouch vouch = cache != null || length() > LONGEST_UNSPLIT ? Vouch.ITS_OWN : Vouch.NONE;
    Fetch fetch =
        register(
            start,
            size,
            (bytes, from, progress) ->
                streams.read(
                    start + from,
                    bytes,
                    from,
                    size - from,
                    from > 0 ? Vouch.ALL_SO_FAR : vouch,
                    progress));
    fetch.start();
    tail = await(fetch);
  }

  private Fetch register(long position, int length, Fetch.Work work) {
    Fetch fetch = new Fetch(name(), position, length, policy, work);
    pending.add(fetch);
    return fetch;
  }

  /** Fills the range at {@code start} from index {@code from} on. Runs on an I/O thread. */
  private void fill(long start, byte[] bytes, int from, byte[] knownTail, IntConsumer progress)
      throws IOException {
    if (from > 0) {
      // The rest comes from the store, whose check also vouches for what earlier attempts got.
      streams.read(start + from, bytes, from, bytes.length - from, Vouch.ALL_SO_FAR, progress);
      if (cache != null) {
        cache.write(start, bytes, 0, bytes.length);
      }
      return;
    }
    long end = start + bytes.length;
    for (int at = 0; at < bytes.length; ) {
      int count = cache == null ? 0 : cache.read(start + at, bytes, at, bytes.length - at);
      if (count > 0) {
        counters.countCacheHit();
        progress.accept(count);
      } else {
        // Another thread may just have stored the first byte, so start after it.
        long missingEnd = cache == null ? end : cache.endOfMissing(start + at + 1, end);
        count = (int) (missingEnd - start - at);
        fetchMissing(start + at, bytes, at, count, knownTail, progress);
        if (cache != null) {
          cache.write(start + at, bytes, at, count);
        }
      }
      at += count;
    }
  }

  private void fetchMissing(
      long position, byte[] into, int offset, int count, byte[] knownTail, IntConsumer progress)
      throws IOException {
    long tailStart = length() - knownTail.length;
    int before = (int) Math.max(0, Math.min(count, tailStart - position));
    int last = count - before;
    if (last > 0) {
      System.arraycopy(
          knownTail, (int) (position + before - tailStart), into, offset + before, last);
    }
    if (before > 0) {
      streams.read(position, into, offset, before, Vouch.ITS_OWN, progress);
    }
    progress.accept(last);
  }

  @Override
  public void requireUnchanged() throws IOException {
    streams.requireUnchanged();
  }

  @Override
  public void close() {
    pending.forEach(Fetch::cancel);
    pending.clear();
    streams.close();
    counters.creditToTask();
  }
}
