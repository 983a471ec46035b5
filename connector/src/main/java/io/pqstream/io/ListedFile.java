package io.pqstream.io;

import java.io.EOFException;
import java.io.IOException;

/** A source that holds its file to the version that was listed. */
public abstract class ListedFile implements FileSource {
  private final FileVersion version;

  public ListedFile(FileVersion version) {
    this.version = version;
  }

  public final FileVersion version() {
    return version;
  }

  @Override
  public final String name() {
    return version.path();
  }

  @Override
  public final long length() {
    return version.length();
  }

  /** Asks the file system, and throws if the file is gone or is another version. */
  public abstract void requireUnchanged() throws IOException;

  public final void requireWithin(long position, int count) throws EOFException {
    if (position < 0 || position > length() - count) {
      throw new EOFException(
          "Cannot read "
              + count
              + " bytes at "
              + position
              + " of the "
              + length()
              + " in "
              + name());
    }
  }
}
