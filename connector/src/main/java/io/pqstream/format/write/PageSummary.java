package io.pqstream.write;

import io.pqstream.encoding.ByteBuilder;
import io.pqstream.format.LittleEndian;
import io.pqstream.memory.ChunkedBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/**
 * What the footer and the page indexes need to know of one finished page. It waits in front of the
 * page in the same buffer, so it spills with it, and a column holds nothing for each of its pages.
 */
final class PageSummary {
  private static final int[] NO_LEVELS = {};

  final PageType type;
  Encoding encoding = Encoding.PLAIN;

  /** The page's length in the file. Like the next, it includes the header. */
  int storedSize;

  int uncompressedSize;
  int rows;
  int entries;
  int nulls;
  int nans;

  /** The lengths of the byte arrays, in all. */
  int valueBytes;

  int[] repetitionHistogram = NO_LEVELS;
  int[] definitionHistogram = NO_LEVELS;
  @Nullable ValueRange range;

  PageSummary(PageType type) {
    this.type = type;
  }

  /** Removes the summary at the front of {@code pages}. */
  static PageSummary takeFrom(ChunkedBuffer pages) throws IOException {
    int length = LittleEndian.getInt(pages.take(Integer.BYTES), 0);
    ByteBuffer in = ByteBuffer.wrap(pages.take(length)).order(ByteOrder.LITTLE_ENDIAN);
    PageSummary page = new PageSummary(PageType.findByValue(in.get()));
    page.encoding = Encoding.findByValue(in.get());
    page.storedSize = in.getInt();
    page.uncompressedSize = in.getInt();
    page.rows = in.getInt();
    page.entries = in.getInt();
    page.nulls = in.getInt();
    page.nans = in.getInt();
    page.valueBytes = in.getInt();
    page.repetitionHistogram = readHistogram(in);
    page.definitionHistogram = readHistogram(in);
    page.range = in.hasRemaining() ? new ValueRange(readBound(in), readBound(in)) : null;
    return page;
  }

  void writeTo(ByteBuilder out) {
    int lengthAt = out.extend(Integer.BYTES);
    out.write(type.getValue());
    out.write(encoding.getValue());
    out.writeInt(storedSize);
    out.writeInt(uncompressedSize);
    out.writeInt(rows);
    out.writeInt(entries);
    out.writeInt(nulls);
    out.writeInt(nans);
    out.writeInt(valueBytes);
    writeHistogram(repetitionHistogram, out);
    writeHistogram(definitionHistogram, out);
    if (range != null) {
      writeBound(range.min(), out);
      writeBound(range.max(), out);
    }
    LittleEndian.putInt(out.array(), lengthAt, out.size() - lengthAt - Integer.BYTES);
  }

  boolean hasValues() {
    return entries > nulls;
  }

  private static void writeHistogram(int[] histogram, ByteBuilder out) {
    out.writeInt(histogram.length);
    for (int count : histogram) {
      out.writeInt(count);
    }
  }

  private static int[] readHistogram(ByteBuffer in) {
    int[] histogram = new int[in.getInt()];
    for (int level = 0; level < histogram.length; level++) {
      histogram[level] = in.getInt();
    }
    return histogram;
  }

  private static void writeBound(Bound bound, ByteBuilder out) {
    out.writeInt(bound.bytes().length);
    out.write(bound.bytes(), 0, bound.bytes().length);
    out.write(bound.isExact() ? 1 : 0);
  }

  private static Bound readBound(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return new Bound(bytes, in.get() != 0);
  }
}
