package io.pqstream.iceberg.write;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Creates its file with the first byte. So a file without rows never exists, and a task that fans
 * out holds no connection or upload buffer for a file that is still within its first row group.
 */
final class LazyOutput extends OutputStream {
  private final Supplier<? extends OutputStream> creation;
  private @Nullable OutputStream stream;

  LazyOutput(Supplier<? extends OutputStream> creation) {
    this.creation = creation;
  }

  @Override
  public void write(int value) throws IOException {
    stream().write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    stream().write(bytes, offset, length);
  }

  private OutputStream stream() {
    if (stream == null) {
      stream = creation.get();
    }
    return stream;
  }

  @Override
  public void close() throws IOException {
    if (stream != null) {
      stream.close();
    }
  }
}
