package io.pqstream.chunk;

import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.PageHeaderReader;
import io.pqstream.format.PageInfo;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import java.io.IOException;

/** Estimates what a chunk's values take once they are decoded. */
public final class DecodedSize {
  /** From this many bytes for each row, copying a column's values outweighs all else in a job. */
  public static final long LARGE_ROW = 32 << 10;

  private DecodedSize() {}

  /** Goes by the footer alone, which may not tell how often a dictionary's entries are used. */
  public static long stated(ChunkMetadata chunk) {
    return Math.max(chunk.uncompressedSize(), chunk.valueBytes());
  }

  /** Also reads the header of a dictionary whose entries may be large. */
  public static long of(Chunk chunk, SchemaNode leaf) throws IOException {
    ChunkMetadata metadata = chunk.metadata();
    if (leaf.type() != PhysicalType.BYTE_ARRAY) {
      return Math.max(metadata.uncompressedSize(), leaf.fixedWidth() * metadata.valueCount());
    }
    boolean mayRepeatLargeValues =
        metadata.valueBytes() == 0
            && metadata.usesOnlyDictionary()
            && metadata.uncompressedSize() >= LARGE_ROW;
    PageInfo dictionary =
        mayRepeatLargeValues ? new ChunkPages(new PageHeaderReader(), chunk).dictionary() : null;
    long present = metadata.valueCount() - Math.max(0, metadata.statistics().nullCount());
    return dictionary == null
        ? stated(metadata)
        : Math.max(
            stated(metadata),
            dictionary.uncompressedSize() / Math.max(1, dictionary.valueCount()) * present);
  }
}
