package io.pqstream.memory;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A scratch file, appended to and read by position, that is gone once closed. It has no buffer, so
 * callers move bytes in bulk. It is not mapped, since mapped pages count against a container.
 */
public final class SpillFile implements Closeable {
  /** The JDK copies through a native buffer as large as the transfer, and keeps it per thread. */
  private static final int LARGEST_TRANSFER = 256 << 10;

  private final Workspace owner;
  private final Path path;
  private final FileChannel channel;
  private long length;

  SpillFile(Workspace owner, Path path) throws IOException {
    this.owner = owner;
    this.path = path;
    this.channel =
        FileChannel.open(
            path,
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  public long length() {
    return length;
  }

  /** Adds bytes at the end. */
  public void append(byte[] bytes, int offset, int count) throws IOException {
    try {
      for (int done = 0; done < count; ) {
        int step = Math.min(count - done, LARGEST_TRANSFER);
        done += channel.write(ByteBuffer.wrap(bytes, offset + done, step), length + done);
      }
    } catch (IOException e) {
      throw new IOException(
          "Cannot spill to " + path + " (" + e + "). Make room in spark.local.dir.", e);
    }
    length += count;
    owner.countSpilled(count);
  }

  /** Reads {@code count} bytes that were appended. */
  public void readFully(long position, byte[] into, int offset, int count) throws IOException {
    for (int done = 0; done < count; ) {
      int step = Math.min(count - done, LARGEST_TRANSFER);
      int read = channel.read(ByteBuffer.wrap(into, offset + done, step), position + done);
      if (read < 0) {
        throw new EOFException("Spill file " + path + " ends before byte " + (position + done));
      }
      done += read;
    }
  }

  /** Empties the file for another use. */
  public void clear() throws IOException {
    channel.truncate(0);
    length = 0;
  }

  @Override
  public void close() throws IOException {
    owner.forget(this);
    channel.close();
  }
}
