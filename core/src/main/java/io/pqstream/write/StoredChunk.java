package io.pqstream.write;

import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.PageInfo;
import io.pqstream.format.SchemaNode;
import java.util.BitSet;

/** A column chunk from which the writer takes rows, and the sums of its headers so far. */
final class StoredChunk {
  final StoredFile file;
  final int rowGroup;
  final SchemaNode leaf;
  final ChunkMetadata metadata;

  /** False for a leaf whose pages are too small to be kept as they are. */
  final boolean isWorthCopying;

  /** The dictionary is first, and then come the data pages. */
  private final BitSet counted = new BitSet();

  private long entries;
  private long uncompressed;

  StoredChunk(StoredFile file, int rowGroup, SchemaNode leaf, boolean isWorthCopying) {
    this.file = file;
    this.rowGroup = rowGroup;
    this.leaf = leaf;
    this.metadata = file.footer().chunk(rowGroup, leaf);
    this.isWorthCopying = isWorthCopying;
  }

  long rowCount() {
    return file.footer().rowCount(rowGroup);
  }

  /** Takes the ordinal of a data page, or -1 for the dictionary. */
  boolean isCounted(int page) {
    return counted.get(page + 1);
  }

  void count(int page, long offset, PageInfo header) {
    if (!isCounted(page)) {
      counted.set(page + 1);
      entries += page < 0 ? 0 : header.valueCount();
      uncompressed += header.bodyStart() - offset + header.uncompressedSize();
    }
  }

  /** Tells whether the headers, all of which have been counted, agree with the footer. */
  boolean headersAddUp() {
    return entries == metadata.valueCount() && uncompressed == metadata.uncompressedSize();
  }
}
