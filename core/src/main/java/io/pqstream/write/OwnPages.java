package io.pqstream.write;

import io.pqstream.codec.CompressionLevels;
import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.Encoding;
import io.pqstream.format.Footer;
import io.pqstream.format.PageInfo;
import io.pqstream.format.SchemaNode;
import io.pqstream.prune.TrustedStatistics;

/**
 * Tells whether the chunks and pages of another file are like those that a column makes.
 *
 * @param needsValues whether the column is encrypted, or must know more than an index tells
 */
record OwnPages(SchemaNode leaf, WriteOptions file, ColumnOptions options, boolean needsValues) {
  /** Goes by the footer alone. */
  boolean resemble(Footer footer, int rowGroup, SchemaNode from) {
    ChunkMetadata chunk = footer.chunk(rowGroup, from);
    long pages = chunk.pageCount(PageInfo.Kind.DATA_V1);
    long rows = footer.rowCount(rowGroup);
    long data = chunk.uncompressedSize() - (chunk.dataStart() - chunk.pages().start());
    // Nothing tells at which level a page was compressed, so one that was asked for is not there.
    return !needsValues
        && footer.decryption() == null
        && !file.version2()
        && LeafPairs.storeAlike(from, leaf)
        && chunk.codec() == options.codec()
        && options.level() == CompressionLevels.defaultLevel(options.codec())
        && options.bloomFilter() == null
        && (options.dictionary() || !chunk.usesDictionary())
        && chunk.offsetIndex() != null
        && (chunk.columnIndex() != null || IndexedPages.needsNoIndex(footer, rowGroup, from))
        && pages > 0
        && pages < ColumnWriter.MOST_PAGES
        && chunk.pageCount(PageInfo.Kind.DATA_V2) == 0
        && rows / pages <= file.pageRows()
        && (chunk.usesDictionary() || isAbout(data / pages - data / rows, file.pageSize()))
        && new TrustedStatistics(footer, false).mayPassOn(rowGroup, from);
  }

  /** A page without a CRC could not be checked. */
  boolean resemble(PageInfo header, int rows) {
    return header.kind() == PageInfo.Kind.DATA_V1
        && header.crc() != PageInfo.NO_CRC
        && (leaf.definitionLevel() == 0 || header.definitionEncoding() == Encoding.RLE)
        && (leaf.repetitionLevel() == 0 || header.repetitionEncoding() == Encoding.RLE)
        && rows <= file.pageRows()
        && isAbout(header.uncompressedSize() - header.uncompressedSize() / rows, file.pageSize());
  }

  boolean resembleDictionary(PageInfo header) {
    return header.kind() == PageInfo.Kind.DICTIONARY
        && header.crc() != PageInfo.NO_CRC
        && (header.encoding() == Encoding.PLAIN || header.encoding() == Encoding.PLAIN_DICTIONARY)
        && (leaf.fixedWidth() == 0
            || (long) leaf.fixedWidth() * header.valueCount() == header.uncompressedSize())
        && isAbout(header.uncompressedSize(), file.dictionarySize());
  }

  /** Writers check their sizes now and then, and so overshoot them a little. */
  static boolean isAbout(long size, long limit) {
    return size - limit <= limit / 4;
  }
}
