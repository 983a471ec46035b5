package io.pqstream.format;

import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;

/** What the footer says of one column chunk. */
public final class ChunkMetadata {
  private final ColumnMetaData thrift;
  private final ByteRange pages;

  ChunkMetadata(ColumnMetaData thrift, ByteRange pages) {
    this.thrift = thrift;
    this.pages = pages;
  }

  public Codec codec() {
    return Codec.valueOf(thrift.getCodec().name());
  }

  /** Tells whether the footer lists an encoding among those of the chunk's pages. */
  public boolean uses(Encoding encoding) {
    return thrift.getEncodings().stream()
        .anyMatch(used -> used != null && used.name().equals(encoding.name()));
  }

  /** Returns the number of entries, nulls included. */
  public long valueCount() {
    return thrift.getNum_values();
  }

  public long uncompressedSize() {
    return thrift.getTotal_uncompressed_size();
  }

  public long compressedSize() {
    return thrift.getTotal_compressed_size();
  }

  /**
   * Returns where the footer places the pages. Some writers leave the dictionary's header out of
   * the size, so pages may run past this range, though never past {@link Footer#dataEnd}.
   */
  public ByteRange pages() {
    return pages;
  }

  /** Returns where the data pages start. Some writers give the dictionary's position. */
  public long dataStart() {
    return Math.max(pages.start(), Math.min(pages.end(), thrift.getData_page_offset()));
  }

  /** Returns how many pages of a kind the footer counts, which is none where it has no counts. */
  public long pageCount(PageInfo.Kind kind) {
    PageType type =
        switch (kind) {
          case DATA_V1 -> PageType.DATA_PAGE;
          case DATA_V2 -> PageType.DATA_PAGE_V2;
          case DICTIONARY -> PageType.DICTIONARY_PAGE;
          case OTHER -> PageType.INDEX_PAGE;
        };
    return thrift.isSetEncoding_stats()
        ? thrift.getEncoding_stats().stream()
            .filter(pages -> pages.getPage_type() == type)
            .mapToLong(PageEncodingStats::getCount)
            .sum()
        : 0;
  }
}
