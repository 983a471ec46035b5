package io.pqstream.benchmarks.remote;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Local files as {@code slow:/path}. A read is a request unless it goes on where its stream's last
 * one ended. Bandwidth, listings and status calls are free.
 */
public final class SlowFileSystem extends RawLocalFileSystem {
  static final String SCHEME = "slow";
  static final AtomicLong REQUESTS = new AtomicLong();

  private static final long LATENCY_MILLIS = 20;

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }

  /**
   * Hadoop's local status finds its owner through a path that must have the scheme {@code file}.
   */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus disk = super.getFileStatus(path);
    return new FileStatus(
        disk.getLen(),
        disk.isDirectory(),
        1,
        disk.getBlockSize(),
        disk.getModificationTime(),
        disk.getPath());
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new SlowStream(super.open(path, bufferSize)));
  }

  private static final class SlowStream extends FSInputStream {
    private final FSDataInputStream disk;
    private long position;
    private long lastEnd = -1;

    SlowStream(FSDataInputStream disk) {
      this.disk = disk;
    }

    @Override
    public synchronized int read(byte[] into, int offset, int length) throws IOException {
      if (position != lastEnd) {
        REQUESTS.incrementAndGet();
        try {
          Thread.sleep(LATENCY_MILLIS);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }
      int count = disk.read(position, into, offset, length);
      position += Math.max(0, count);
      lastEnd = position;
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) == 1 ? one[0] & 0xFF : -1;
    }

    @Override
    public synchronized void seek(long target) {
      position = target;
    }

    @Override
    public synchronized long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public void close() throws IOException {
      disk.close();
    }
  }
}
