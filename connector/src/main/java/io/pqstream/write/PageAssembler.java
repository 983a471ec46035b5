package io.pqstream.write;

import io.pqstream.codec.Compressors;
import io.pqstream.encoding.ByteBuilder;
import io.pqstream.encoding.PlainValues;
import io.pqstream.format.Encoding;
import io.pqstream.format.PageInfo;
import io.pqstream.format.write.Headers;
import io.pqstream.format.write.PageSummary;
import io.pqstream.memory.ChunkedBuffer;
import io.pqstream.memory.Closeables;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * Compresses encoded pages, and appends each to its column's buffer as summary, header and body.
 * The header holds the body's length and CRC, so the body waits in a buffer of its own meanwhile.
 * All columns of a task share one.
 */
final class PageAssembler implements Closeable {
  private final Compressors compressors;
  private final ChunkedBuffer body;

  private final byte[] transfer;
  private final CRC32 checksum = new CRC32();

  /** Takes ownership of the compressors and the buffer, and borrows {@code transfer} in calls. */
  PageAssembler(Compressors compressors, ChunkedBuffer body, byte[] transfer) {
    this.compressors = compressors;
    this.body = body;

    this.transfer = transfer;
  }

  void addDictionaryPage(
      PlainValues entries, WriteOptions file, ColumnOptions column, ChunkedBuffer pages)
      throws IOException {
    PageSummary summary = new PageSummary(PageInfo.Kind.DICTIONARY);
    summary.encoding = file.version2() ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY;
    compress(entries.bytes(), column, startBody(file));
    summary.dictionaryEntries = entries.count();
    add(summary, entries.bytes().size(), file, pages);
  }

  /** Adds a data page. It may overwrite {@code values}. */
  void addDataPage(
      PageSummary summary,
      PageEncoder.Levels levels,
      ByteBuilder values,
      WriteOptions file,
      ColumnOptions column,
      ChunkedBuffer pages)
      throws IOException {
    int levelsLength = levels.bytes().size();
    long uncompressedSize = (long) levelsLength + values.size();
    OutputStream out = startBody(file);
    if (file.version2()) {
      out.write(levels.bytes().array(), 0, levelsLength);
    } else {
      values.prepend(levels.bytes());
    }
    compress(values, column, out);
    summary.repetitionBytes = levels.repetitionLength();
    summary.definitionBytes = levelsLength - levels.repetitionLength();
    add(summary, uncompressedSize, file, pages);
  }

  @Override
  public void close() throws IOException {

    Closeables.closeAll(List.of(body, compressors));
  }

  private OutputStream startBody(WriteOptions file) throws IOException {
    // A file that failed may have left part of a page here.
    body.close();
    checksum.reset();
    return file.checksums() ? new CheckedOutputStream(body, checksum) : body;
  }

  private void compress(ByteBuilder bytes, ColumnOptions column, OutputStream out)
      throws IOException {
    compressors.compress(column.codec(), column.level(), bytes.array(), 0, bytes.size(), out);
  }

  private void add(
      PageSummary summary, long uncompressedSize, WriteOptions file, ChunkedBuffer pages)
      throws IOException {
    Integer crc = file.checksums() ? (int) checksum.getValue() : null;
    byte[] header = Headers.ofPage(summary, fit(uncompressedSize), fit(body.size()), crc);
    summary.storedSize = fit(header.length + body.size());
    summary.uncompressedSize = fit(header.length + uncompressedSize);
    pages.write(summary.toBytes());
    pages.write(header);
    body.transferTo(pages, transfer);
  }

  private static int fit(long pageSize) {
    if (pageSize > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "A row makes a page of " + pageSize + " bytes, and Parquet allows less than 2 GiB");
    }
    return (int) pageSize;
  }
}
