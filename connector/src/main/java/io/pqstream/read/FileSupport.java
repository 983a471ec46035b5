package io.pqstream.read;

import io.pqstream.codec.Decompressors;
import io.pqstream.encoding.ValueDecoders;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;

/** Tells from a footer whether the streaming reader can read a file, and how. */
final class FileSupport {
  private FileSupport() {}

  /**
   * Checks some leaves in every row group, so that all the splits of a file come to one answer.
   *
   * @throws UnsupportedFileException with the reason
   */
  static void require(Footer footer, List<SchemaNode> leaves) {
    for (int rowGroup = 0; rowGroup < footer.rowGroups().size(); rowGroup++) {
      if (footer.rowGroups().get(rowGroup).getNum_rows() > 0) {
        for (SchemaNode leaf : leaves) {
          require(footer.chunk(rowGroup, leaf), leaf);
        }
      }
    }
  }

  private static void require(ColumnMetaData chunk, SchemaNode leaf) {
    if (!Decompressors.supports(chunk.getCodec())) {
      throw new UnsupportedFileException(
          "its column " + leaf + " is compressed with " + chunk.getCodec());
    }
    for (Encoding encoding : chunk.getEncodings()) {
      if (!ValueDecoders.supports(encoding)) {
        throw new UnsupportedFileException(
            "its column " + leaf + " uses an encoding that is newer than pqstream");
      }
    }
  }

  /** Tells whether a page of a chunk may need the one before it, so that none can be skipped. */
  static boolean pagesAreChained(Footer footer, ColumnMetaData chunk) {
    return chunk.getEncodings().contains(Encoding.DELTA_BYTE_ARRAY)
        && ValueDecoders.mayChainPages(footer.metadata().getCreated_by());
  }
}
