package io.pqstream.read.page;

import io.pqstream.chunk.EncryptedBody;
import io.pqstream.codec.CompressedBytes;
import io.pqstream.format.ByteSource;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.PageInfo;
import java.io.IOException;
import java.util.zip.CRC32;

/** The body of a page as the file stores it. Its CRC is checked as its last byte is read. */
public final class StoredBytes implements CompressedBytes {
  /** Keeps a read in cache for the CRC, and keeps the JDK's native copy of it small. */
  private static final int LARGEST_READ = 256 << 10;

  private final CRC32 crc = new CRC32();
  private final ByteSource source;
  private final PageInfo page;
  private final boolean verify;
  private long start;
  private long position;
  private long checked;

  public StoredBytes(ByteSource source, PageInfo page, boolean verify) {
    this.source = source;
    this.page = page;
    this.verify = verify && page.crc() != PageInfo.NO_CRC && !EncryptedBody.isAuthenticated(page);
    this.start = page.bodyStart();
    this.position = start;
    this.checked = start;
  }

  /** Makes the bytes not yet read the whole stream, once a V2 page's levels are off the front. */
  void startHere() {
    start = position;
  }

  @Override
  public int size() {
    return (int) (page.end() - start);
  }

  @Override
  public void rewind() {
    position = start;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = (int) Math.min(Math.min(length, LARGEST_READ), page.end() - position);
    if (count == 0) {
      return -1;
    }
    source.readFully(position, into, offset, count);
    position += count;
    if (verify && position > checked) {
      int fresh = (int) (position - checked);
      crc.update(into, offset + count - fresh, fresh);
      checked = position;
      if (checked == page.end() && crc.getValue() != page.crc()) {
        throw new CorruptFileException(
            "the page is damaged: its checksum is "
                + Long.toHexString(crc.getValue())
                + ", and its header says "
                + Long.toHexString(page.crc()));
      }
    }
    return count;
  }

  /** Reads exactly {@code length} bytes, which the page has. */
  void readFully(byte[] into, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      done += read(into, offset + done, length - done);
    }
  }

  /** Reads at a position within the body. Bytes that this passes over still count for the CRC. */
  void readAt(long bodyPosition, byte[] into, int offset, int length) throws IOException {
    long wanted = page.bodyStart() + bodyPosition;
    for (position = checked; verify && position < wanted; ) {
      byte[] passed = new byte[(int) Math.min(wanted - position, 4096)];
      readFully(passed, 0, passed.length);
    }
    position = wanted;
    readFully(into, offset, length);
  }

  /** Checks the CRC now, by reading what has not been read. The stream's position stays. */
  void verifyRest(PageContext context) throws IOException {
    long resume = position;
    position = checked;
    while (verify && position < page.end()) {
      byte[] buffer = context.transferBuffer();
      read(buffer, 0, buffer.length);
    }
    position = resume;
  }
}
