package io.pqstream.write;

import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import java.io.IOException;

/**
 * A file whose rows the writer may take long after the scan that found them has left it.
 *
 * @param opener gives a source that fails unless the file is still the one that was scanned
 */
public record StoredFile(Footer footer, Opener opener) {
  /** Opens the file for a caller that closes it. */
  @FunctionalInterface
  public interface Opener {
    FileSource open() throws IOException;
  }
}
