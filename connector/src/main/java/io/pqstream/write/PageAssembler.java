package io.pqstream.write;

import io.pqstream.codec.Compressors;
import io.pqstream.encoding.ByteBuilder;
import io.pqstream.encoding.PlainValues;
import io.pqstream.memory.Account;
import io.pqstream.memory.ChunkedBuffer;
import io.pqstream.memory.Closeables;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/**
 * Compresses encoded pages, and appends each to its column's buffer as summary, header and body.
 * The header holds the body's length and CRC, so the body waits in a buffer of its own meanwhile.
 * All columns of a task share one.
 */
final class PageAssembler implements Closeable {
  private final Compressors compressors;
  private final ChunkedBuffer body;
  private final ByteBuilder front;
  private final byte[] transfer;
  private final CRC32 checksum = new CRC32();

  /** Takes ownership of the compressors and the buffer, and borrows {@code transfer} in calls. */
  PageAssembler(Compressors compressors, ChunkedBuffer body, Account account, byte[] transfer) {
    this.compressors = compressors;
    this.body = body;
    this.front = new ByteBuilder(account);
    this.transfer = transfer;
  }

  void addDictionaryPage(
      PlainValues entries, WriteOptions file, ColumnOptions column, ChunkedBuffer pages)
      throws IOException {
    PageSummary summary = new PageSummary(PageType.DICTIONARY_PAGE);
    summary.encoding = file.version2() ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY;
    compress(entries.bytes(), column, startBody(file));
    PageHeader header = header(summary, entries.bytes().size(), file);
    header.setDictionary_page_header(new DictionaryPageHeader(entries.count(), summary.encoding));
    add(summary, header, pages);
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
    PageHeader header = header(summary, uncompressedSize, file);
    if (file.version2()) {
      header.setData_page_header_v2(
          new DataPageHeaderV2(
              summary.entries,
              summary.nulls,
              summary.rows,
              summary.encoding,
              levelsLength - levels.repetitionLength(),
              levels.repetitionLength()));
    } else {
      header.setData_page_header(
          new DataPageHeader(summary.entries, summary.encoding, Encoding.RLE, Encoding.RLE));
    }
    add(summary, header, pages);
  }

  @Override
  public void close() throws IOException {
    front.release();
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

  private PageHeader header(PageSummary summary, long uncompressedSize, WriteOptions file) {
    PageHeader header = new PageHeader(summary.type, fit(uncompressedSize), fit(body.size()));
    return file.checksums() ? header.setCrc((int) checksum.getValue()) : header;
  }

  private void add(PageSummary summary, PageHeader header, ChunkedBuffer pages) throws IOException {
    byte[] headerBytes = ThriftOutput.toBytes(header);
    summary.storedSize = fit(headerBytes.length + body.size());
    summary.uncompressedSize = fit((long) headerBytes.length + header.getUncompressed_page_size());
    front.truncate(0);
    summary.writeTo(front);
    front.write(headerBytes, 0, headerBytes.length);
    pages.write(front.array(), 0, front.size());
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
