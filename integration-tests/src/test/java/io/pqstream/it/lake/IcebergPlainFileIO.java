package io.pqstream.it.lake;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Local files through streams that owe nothing to Hadoop. With the property {@code ranges} they
 * also take requests for ranges, as those of object stores do.
 */
public final class IcebergPlainFileIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private boolean ranges;

  @Override
  public void initialize(Map<String, String> properties) {
    ranges = Boolean.parseBoolean(properties.get("ranges"));
  }

  @Override
  public InputFile newInputFile(String path) {
    InputFile file = Files.localInput(local(path));
    return ranges ? new RangedFile(path, file) : file;
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return Files.localOutput(local(path));
  }

  @Override
  public void deleteFile(String path) {
    local(path).delete();
  }

  private static File local(String path) {
    return new File(path.replaceFirst("^file:", ""));
  }

  private record RangedFile(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }

    @Override
    public SeekableInputStream newStream() {
      return new RangedStream(local(location), file.newStream());
    }
  }

  private static final class RangedStream extends SeekableInputStream implements RangeReadable {
    private final File file;
    private final SeekableInputStream stream;

    RangedStream(File file, SeekableInputStream stream) {
      this.file = file;
      this.stream = stream;
    }

    @Override
    public void readFully(long position, byte[] into, int offset, int length) throws IOException {
      try (RandomAccessFile request = new RandomAccessFile(file, "r")) {
        request.seek(position);
        request.readFully(into, offset, length);
      }
    }

    @Override
    public int readTail(byte[] into, int offset, int length) throws IOException {
      int count = (int) Math.min(length, file.length());
      readFully(file.length() - count, into, offset, count);
      return count;
    }

    @Override
    public long getPos() throws IOException {
      return stream.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      stream.seek(position);
    }

    @Override
    public int read() throws IOException {
      return stream.read();
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }
}
