package io.pqstream.write;

import io.pqstream.codec.Compressors;
import io.pqstream.crypto.Seal;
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
import org.jspecify.annotations.Nullable;

/**
 * Compresses encoded pages, and appends each to its column's buffer as summary, header and body.
 * The header holds the body's length and CRC, so the body waits in a buffer of its own meanwhile.
 * All columns of a task share one.
 */
final class PageAssembler implements Closeable {
  /** What encrypts one page. */
  record Seals(Seal header, Seal body) {}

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
      PlainValues entries,
      WriteOptions file,
      ColumnOptions column,
      @Nullable Seals seals,
      ChunkedBuffer pages)
      throws IOException {
    PageSummary summary = new PageSummary(PageInfo.Kind.DICTIONARY);
    summary.encoding = file.version2() ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY;
    compress(entries.bytes(), column, startBody(file, seals));
    summary.dictionaryEntries = entries.count();
    add(summary, entries.bytes().size(), file, seals, pages);
  }

  /** Adds a data page. It may overwrite {@code values}. */
  void addDataPage(
      PageSummary summary,
      PageEncoder.Levels levels,
      ByteBuilder values,
      WriteOptions file,
      ColumnOptions column,
      @Nullable Seals seals,
      ChunkedBuffer pages)
      throws IOException {
    int levelsLength = levels.bytes().size();
    long uncompressedSize = (long) levelsLength + values.size();
    OutputStream out = startBody(file, seals);
    if (file.version2()) {
      out.write(levels.bytes().array(), 0, levelsLength);
    } else {
      values.prepend(levels.bytes());
    }
    compress(values, column, out);
    summary.repetitionBytes = levels.repetitionLength();
    summary.definitionBytes = levelsLength - levels.repetitionLength();
    add(summary, uncompressedSize, file, seals, pages);
  }

  /** Returns the header for a page of another file, and notes its sizes in the summary. */
  static byte[] headerOfStored(PageSummary summary, PageInfo page, WriteOptions file) {
    Integer crc = file.checksums() ? (int) page.crc() : null;
    byte[] header = Headers.ofPage(summary, page.uncompressedSize(), page.compressedSize(), crc);
    summary.storedSize = fit((long) header.length + page.compressedSize());
    summary.uncompressedSize = fit((long) header.length + page.uncompressedSize());
    return header;
  }

  @Override
  public void close() throws IOException {

    Closeables.closeAll(List.of(body, compressors));
  }

  private OutputStream startBody(WriteOptions file, @Nullable Seals seals) throws IOException {
    // A file that failed may have left part of a page here.
    body.close();
    checksum.reset();
    return seals == null ? storedBody(file) : body;
  }

  /** Returns the way into the buffer for bytes as the file will have them, which the CRC covers. */
  private OutputStream storedBody(WriteOptions file) {
    return file.checksums() ? new CheckedOutputStream(body, checksum) : body;
  }

  /** Takes the plaintext off the front of the buffer, while its module grows at the back. */
  private void encryptBody(Seal seal, WriteOptions file) throws IOException {
    int length = fit(body.size() + seal.overhead()) - seal.overhead();
    try (OutputStream module = seal.encrypting(length, storedBody(file))) {
      for (int left = length; left > 0; left -= transfer.length) {
        int step = Math.min(left, transfer.length);
        body.read(transfer, 0, step);
        module.write(transfer, 0, step);
      }
    }
  }

  private void compress(ByteBuilder bytes, ColumnOptions column, OutputStream out)
      throws IOException {
    compressors.compress(column.codec(), column.level(), bytes.array(), 0, bytes.size(), out);
  }

  private void add(
      PageSummary summary,
      long uncompressedSize,
      WriteOptions file,
      @Nullable Seals seals,
      ChunkedBuffer pages)
      throws IOException {
    if (seals != null) {
      encryptBody(seals.body(), file);
    }
    Integer crc = file.checksums() ? (int) checksum.getValue() : null;
    byte[] header = Headers.ofPage(summary, fit(uncompressedSize), fit(body.size()), crc);
    header = seals == null ? header : seals.header().encrypt(header);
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
