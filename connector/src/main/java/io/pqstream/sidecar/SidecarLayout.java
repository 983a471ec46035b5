package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.ByteSource;
import io.pqstream.format.CompactReader;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.FileMetaData;

/**
 * Where each row group lies in a sidecar, and everything else that its footer says.
 *
 * <p>What is needed to judge row groups comes after them in the file, so this is found by a first
 * pass that steps over them and builds no objects.
 */
final class SidecarLayout {
  private static final int LONGEST_PART = 64 << 20;
  private static final int MOST_ROW_GROUPS = 10_000_000;

  private final FileMetaData header;
  private final long[] offsets;

  private SidecarLayout(FileMetaData header, long[] offsets) {
    this.header = header;
    this.offsets = offsets;
  }

  static SidecarLayout of(FileSource file) throws IOException {
    ByteRange footer = Footer.locate(file, file.length());
    try (ForwardWindow window = new ForwardWindow(file, footer)) {
      CompactReader reader = new CompactReader(4096);
      reader.start(window, footer.start(), footer.end());
      long listStart = findRowGroups(reader);
      ByteArrayOutputStream header = new ByteArrayOutputStream();
      header.write(read(window, new ByteRange(footer.start(), listStart)));
      header.write(Thrift.EMPTY_STRUCT_LIST);
      long[] offsets = stepOverRowGroups(reader, window, new ByteRange(listStart, footer.end()));
      header.write(read(window, new ByteRange(reader.position(), footer.end())));
      return new SidecarLayout(Thrift.decode(new FileMetaData(), header.toByteArray()), offsets);
    }
  }

  /** Moves to the value of the field that lists the row groups, and returns its position. */
  static long findRowGroups(CompactReader reader) throws IOException {
    for (int id = reader.nextField(0); id != Thrift.ROW_GROUPS_FIELD; id = reader.nextField(id)) {
      if (id == CompactReader.STOP) {
        throw new CorruptFileException("it has no list of row groups");
      }
      reader.skipField();
    }
    return reader.position();
  }

  private static long[] stepOverRowGroups(CompactReader reader, ByteSource window, ByteRange rest)
      throws IOException {
    byte[] head = new byte[1 + 5];
    window.readFully(rest.start(), head, 0, (int) Math.min(head.length, rest.length()));
    long count = (head[0] & 0xFFL) >>> 4;
    int used = 1;
    if (count == Thrift.LONG_LIST) {
      count = 0;
      do {
        count |= (head[used] & 0x7FL) << (7 * (used - 1));
      } while (head[used++] < 0 && used < head.length);
    }
    if (count > MOST_ROW_GROUPS) {
      throw new CorruptFileException(
          "it claims " + count + " row groups, over the limit of " + MOST_ROW_GROUPS);
    }
    reader.start(window, rest.start() + used, rest.end());
    long[] offsets = {reader.position()};
    for (int i = 1; i <= count; i++) {
      if (i == offsets.length) {
        offsets = Arrays.copyOf(offsets, (int) Math.min(count + 1, 2L * i));
      }
      reader.skipStruct();
      offsets[i] = reader.position();
    }
    return offsets;
  }

  static byte[] read(ByteSource source, ByteRange range) throws IOException {
    if (range.length() < 0 || range.length() > LONGEST_PART) {
      throw new CorruptFileException(
          "a part of it takes "
              + range.length()
              + " bytes, over the limit of "
              + (LONGEST_PART >> 20)
              + " MiB");
    }
    byte[] bytes = new byte[(int) range.length()];
    source.readFully(range.start(), bytes, 0, bytes.length);
    return bytes;
  }

  /** Returns the footer without its row groups. */
  FileMetaData header() {
    return header;
  }

  int rowGroupCount() {
    return offsets.length - 1;
  }

  /** Returns the bytes of {@code count} row groups that follow each other. */
  ByteRange rowGroups(int first, int count) {
    return new ByteRange(offsets[first], offsets[first + count]);
  }
}
