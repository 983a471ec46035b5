package io.pqstream.io.remote;

import io.pqstream.io.FetchCounters;
import io.pqstream.io.FileChangedException;
import io.pqstream.io.FileVersion;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that the bytes of a remote file are of the listed version, in as few status calls as
 * its store allows. A status that is unchanged after a read vouches for that read and all before.
 */
final class VersionGuard {
  private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";
  private static final String S3A_STATUS = "org.apache.hadoop.fs.s3a.S3AFileStatus";

  /** Stores whose streams hold on to the blocks, ETag or generation that they first saw. */
  private static final Set<String> VERSIONED_STREAMS = Set.of("hdfs", "abfs", "abfss", "gs");

  private static final long LONGEST_WAIT_TO_SHARE_MILLIS = 1000;

  private final FileSystem fileSystem;
  private final Path path;
  private final FetchCounters counters;
  private final ReentrantLock asking = new ReentrantLock();
  private final AtomicLong tickets = new AtomicLong();
  private final AtomicLong confirmedTicket = new AtomicLong();
  private volatile FileVersion version;
  private volatile @Nullable FileStatus answer;
  private volatile boolean enforced;

  VersionGuard(FileSystem fileSystem, FileVersion version, FetchCounters counters) {
    this.fileSystem = fileSystem;
    this.path = version.hadoopPath();
    this.version = version;
    this.counters = counters;
  }

  /** Returns the status to open a stream with, which spares the file system from looking it up. */
  FileStatus statusToOpen() throws IOException {
    boolean conditional = sendsIfMatch();
    if (answer == null && (!version.isIdentifiable() || (conditional && version.etag() == null))) {
      confirmUpTo(1);
    }
    FileStatus status = answer;
    if (status == null && conditional) {
      status = s3aStatus();
    }
    if (status == null) {
      return new FileStatus(version.length(), false, 1, 0, version.modificationTime(), path);
    }
    enforced = conditional && FileVersion.of(status).etag() != null;
    return status;
  }

  /** Returns whether the store itself refuses to serve another version to the open streams. */
  boolean storeEnforcesVersion() {
    return enforced;
  }

  /** Returns whether one confirmation holds for all the later reads of a stream. */
  boolean streamsKeepVersion() {
    return VERSIONED_STREAMS.contains(String.valueOf(path.toUri().getScheme()));
  }

  /** Throws unless the file is still the listed version. Threads that ask together share a call. */
  void confirm() throws IOException {
    confirmUpTo(tickets.incrementAndGet());
  }

  private void confirmUpTo(long ticket) throws IOException {
    boolean locked;
    try {
      // A call that stalls must not hold up those that come after it.
      locked = asking.tryLock(LONGEST_WAIT_TO_SHARE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + path);
    }
    try {
      if (confirmedTicket.get() < ticket) {
        long covered = tickets.incrementAndGet();
        ask();
        confirmedTicket.accumulateAndGet(covered, Math::max);
      }
    } finally {
      if (locked) {
        asking.unlock();
      }
    }
  }

  private void ask() throws IOException {
    counters.countRequest();
    FileStatus status = fileSystem.getFileStatus(path);
    FileVersion found = FileVersion.of(status);
    FileVersion listed = version;
    if (listed.isIdentifiable()
        ? !listed.sameContentAs(found)
        : listed.length() != found.length()) {
      throw new FileChangedException(listed, found);
    }
    // From here on the file is held to all that is known of it, which may now include an ETag.
    version = found;
    answer = status;
  }

  /** S3A puts the ETag of the status into each request, unless it is set up not to. */
  private boolean sendsIfMatch() {
    Configuration settings = fileSystem.getConf();
    return fileSystem.getClass().getName().equals(S3A)
        && settings.getTrimmed("fs.s3a.change.detection.source", "etag").equalsIgnoreCase("etag")
        && settings.getTrimmed("fs.s3a.change.detection.mode", "server").equalsIgnoreCase("server");
  }

  /** S3A takes an ETag only from a status of its own class, which is not on our class path. */
  private @Nullable FileStatus s3aStatus() {
    try {
      return Class.forName(S3A_STATUS, true, fileSystem.getClass().getClassLoader())
          .asSubclass(FileStatus.class)
          .getConstructor(
              long.class,
              long.class,
              Path.class,
              long.class,
              String.class,
              String.class,
              String.class)
          .newInstance(
              version.length(), version.modificationTime(), path, 0L, null, version.etag(), null);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
