package io.pqstream.io.remote;

import io.pqstream.format.CorruptFileException;
import io.pqstream.io.FetchCounters;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileVersion;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hadoop's streams over one remote file. Each serves one request at a time, since most of them
 * serialise positional reads. Any thread may read, as the user who made the pool.
 */
public final class StreamPool {
  private static final Logger LOG = LoggerFactory.getLogger(StreamPool.class);
  private static final long CLOSING_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** Which bytes a request makes sure, before it returns, are of the listed version. */
  public enum Vouch {
    NONE,
    /** Those that it read, which a stream that stays on its version needs to ask only once. */
    ITS_OWN,
    /** Also those that other streams read and nobody checked, as in a request that broke off. */
    ALL_SO_FAR
  }

  /** A stream, and whether it is known to stay on the listed version. */
  private record Stream(FSDataInputStream in, boolean trusted) {}

  private final FileSystem fileSystem;
  private final FileVersion version;
  private final FetchCounters counters;
  private final VersionGuard guard;
  private final UserGroupInformation user;
  private final Deque<Stream> idle = new ArrayDeque<>();
  private int busy;
  private boolean closed;
  private volatile boolean everRead;

  public StreamPool(FileSystem fileSystem, FileVersion version, FetchCounters counters)
      throws IOException {
    this.fileSystem = fileSystem;
    this.version = version;
    this.counters = counters;
    this.guard = new VersionGuard(fileSystem, version, counters);
    this.user = UserGroupInformation.getCurrentUser();
  }

  /** Makes one request, and tells {@code progress} of each run of bytes as it arrives. */
  void read(long position, byte[] into, int offset, int length, Vouch vouch, IntConsumer progress)
      throws IOException {
    try {
      user.doAs(
          (PrivilegedExceptionAction<Boolean>)
              () -> {
                request(position, into, offset, length, vouch, progress);
                return true;
              });
    } catch (InterruptedException e) {
      throw new InterruptedIOException("Interrupted while reading " + version.path());
    } catch (UndeclaredThrowableException e) {
      throw new IOException(e.getCause());
    } catch (IOException e) {
      throw explain(e);
    }
  }

  void requireUnchanged() throws IOException {
    guard.confirm();
  }

  private void request(
      long position, byte[] into, int offset, int length, Vouch vouch, IntConsumer progress)
      throws IOException {
    Stream stream = borrow();
    boolean sound = false;
    try {
      if (stream == null) {
        stream = new Stream(open(), false);
      }
      counters.countRequest();
      for (int done = 0; done < length; ) {
        int count = stream.in().read(position + done, into, offset + done, length - done);
        if (count <= 0) {
          guard.confirm();
          throw new EOFException("The stream ended at byte " + (position + done));
        }
        done += count;
        everRead = true;
        counters.countBytes(count);
        progress.accept(count);
      }
      // An idle stream must not keep a connection of the store's small pool.
      stream.in().unbuffer();
      boolean inDoubt = vouch == Vouch.ALL_SO_FAR || (vouch == Vouch.ITS_OWN && !stream.trusted());
      if (inDoubt && !guard.storeEnforcesVersion()) {
        guard.confirm();
        stream = new Stream(stream.in(), guard.streamsKeepVersion());
      }
      sound = true;
    } finally {
      giveBack(stream, sound);
    }
  }

  private FSDataInputStream open() throws IOException {
    Path path = version.hadoopPath();
    if (fileSystem instanceof FilterFileSystem) {
      // Its openFile goes straight to the wrapped file system, past whatever it does in open.
      return fileSystem.open(path);
    }
    return FutureIO.awaitFuture(
        fileSystem
            .openFile(path)
            .withFileStatus(guard.statusToOpen())
            .opt("fs.option.openfile.read.policy", "random")
            .opt("fs.s3a.experimental.input.fadvise", "random")
            .opt("fs.s3a.readahead.range", "0")
            .opt("fs.azure.buffered.pread.disable", "true")
            .build());
  }

  private IOException explain(IOException failure) throws IOException {
    if (failure instanceof FileNotFoundException && everRead) {
      // To skip it as missing would keep the rows that it has yielded already.
      return new FileChangedException(version, "it was deleted", failure);
    }
    if (failure.getClass().getSimpleName().equals("RemoteFileChangedException")) {
      return new FileChangedException(version, "the store holds another ETag", failure);
    }
    if (failure instanceof ChecksumException) {
      guard.confirm();
      throw new CorruptFileException("checksum mismatch: " + failure.getMessage(), failure);
    }
    return failure;
  }

  private synchronized @Nullable Stream borrow() throws IOException {
    if (closed) {
      throw new InterruptedIOException("The file " + version.path() + " is closed");
    }
    busy++;
    return idle.poll();
  }

  private void giveBack(@Nullable Stream stream, boolean sound) {
    if (stream != null && !(sound && keep(stream))) {
      discard(stream);
    }
    synchronized (this) {
      busy--;
      notifyAll();
    }
  }

  private synchronized boolean keep(Stream stream) {
    return !closed && idle.offerFirst(stream);
  }

  /** Closes every stream. One that is stuck in a read is closed by its thread when that returns. */
  public void close() {
    boolean interrupted = Thread.interrupted();
    List<Stream> streams;
    synchronized (this) {
      closed = true;
      streams = List.copyOf(idle);
      idle.clear();
      long deadline = System.nanoTime() + CLOSING_PATIENCE_NANOS;
      try {
        while (busy > 0 && deadline - System.nanoTime() > 0) {
          TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    streams.forEach(this::discard);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void discard(Stream stream) {
    try {
      stream.in().close();
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not close a stream of {}", version.path(), e);
    }
  }
}
