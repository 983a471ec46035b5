package io.pqstream.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A file's metadata, checked for consistency. Tasks share a footer, so nothing may change it. */
public final class Footer {
  /** The length of the magic bytes that open and close a file. */
  public static final int MAGIC_BYTES = 4;

  /** The length of what follows the metadata: its length, and the magic bytes. */
  public static final int TRAILER_BYTES = Integer.BYTES + MAGIC_BYTES;

  /** The key under which Spark's writer records its schema, as JSON. */
  public static final String SPARK_SCHEMA_KEY = "org.apache.spark.sql.parquet.row.metadata";

  /** A longer footer is walked before an array is allocated for it, which fetches it twice. */
  private static final int LONGEST_UNVETTED = 16 << 20;

  private final FileMetaData metadata;
  private final Schema schema;
  private final long dataEnd;
  private final long[] firstRows;

  /** Wraps metadata that starts at byte {@code dataEnd} of its file. */
  public Footer(FileMetaData metadata, long dataEnd) {
    this.metadata = metadata;
    this.schema = Schema.of(metadata.getSchema());
    this.dataEnd = dataEnd;
    List<RowGroup> groups = metadata.getRow_groups();
    this.firstRows = new long[groups.size() + 1];
    for (int i = 0; i < groups.size(); i++) {
      RowGroup group = groups.get(i);
      firstRows[i + 1] = firstRows[i] + group.getNum_rows();
      if (firstRows[i + 1] < firstRows[i]
          || (group.getNum_rows() > 0 && group.getColumnsSize() != schema.leaves().size())) {
        throw new CorruptFileException(
            "the footer is damaged: row group "
                + i
                + " has "
                + group.getNum_rows()
                + " rows in "
                + group.getColumnsSize()
                + " of the "
                + schema.leaves().size()
                + " columns");
      }
    }
  }

  /**
   * Reads the footer of a file of {@code length} bytes: the trailer first, then the metadata.
   *
   * @throws CorruptFileException without the file's name, which the caller adds
   * @throws UnsupportedFileException if the footer is encrypted
   */
  public static Footer read(ByteSource file, long length) throws IOException {
    ByteRange range = locate(file, length);
    if (range.length() > Limits.FOOTER_BYTES) {
      throw CorruptFileException.overLimit(
          "the footer takes "
              + range.length()
              + " bytes, over the limit of "
              + (Limits.FOOTER_BYTES >> 20)
              + " MiB");
    }
    FileMetaData metadata = new FileMetaData();
    try {
      if (range.length() > LONGEST_UNVETTED) {
        CompactReader vetting = new CompactReader(1 << 20);
        vetting.start(file, range.start(), range.end());
        vetting.skipStruct();
        range = new ByteRange(range.start(), vetting.position());
      }
      byte[] bytes = new byte[(int) range.length()];
      file.readFully(range.start(), bytes, 0, bytes.length);
      ThriftStructs.read(metadata, bytes, 0, bytes.length);
    } catch (CorruptFileException e) {
      throw new CorruptFileException("the footer is damaged: " + e.getMessage(), e);
    }
    return new Footer(metadata, range.start());
  }

  /** Finds the metadata of a file from its trailer, and says what is wrong if there is none. */
  public static ByteRange locate(ByteSource file, long length) throws IOException {
    if (length == 0) {
      throw new CorruptFileException("the file is empty");
    }
    byte[] trailer = new byte[TRAILER_BYTES];
    if (length >= MAGIC_BYTES + TRAILER_BYTES) {
      file.readFully(length - TRAILER_BYTES, trailer, 0, TRAILER_BYTES);
    }
    String magic = magic(trailer, Integer.BYTES);
    if (magic.equals("PARE")) {
      throw new UnsupportedFileException("its footer is encrypted");
    }
    if (!magic.equals("PAR1")) {
      byte[] head = new byte[MAGIC_BYTES];
      file.readFully(0, head, 0, (int) Math.min(length, MAGIC_BYTES));
      throw new CorruptFileException(
          magic(head, 0).startsWith("PAR")
              ? "the file is truncated: it starts as Parquet, but its "
                  + length
                  + " bytes end without a footer"
              : "it is not a Parquet file: it neither starts nor ends with PAR1");
    }
    long size = ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt() & 0xFFFFFFFFL;
    long end = length - TRAILER_BYTES;
    if (size > end - MAGIC_BYTES) {
      throw new CorruptFileException(
          "the file is damaged or truncated: its footer claims "
              + size
              + " of its "
              + length
              + " bytes");
    }
    return new ByteRange(end - size, end);
  }

  private static String magic(byte[] bytes, int offset) {
    return new String(bytes, offset, MAGIC_BYTES, StandardCharsets.ISO_8859_1);
  }

  public FileMetaData metadata() {
    return metadata;
  }

  public Schema schema() {
    return schema;
  }

  public List<RowGroup> rowGroups() {
    return metadata.getRow_groups();
  }

  /** Returns the position of the metadata, before which every page and index ends. */
  public long dataEnd() {
    return dataEnd;
  }

  /** Returns the number of rows in the file before a row group. */
  public long firstRow(int rowGroup) {
    return firstRows[rowGroup];
  }

  /** Returns the value that the writer stored under {@code key}, if any. */
  public @Nullable String keyValue(String key) {
    String value = null;
    if (metadata.isSetKey_value_metadata()) {
      for (KeyValue pair : metadata.getKey_value_metadata()) {
        if (key.equals(pair.getKey())) {
          value = pair.getValue();
        }
      }
    }
    return value;
  }

  /**
   * Returns the metadata of one column chunk.
   *
   * @throws UnsupportedFileException if the chunk is encrypted
   */
  public ChunkMetadata chunk(int rowGroup, SchemaNode leaf) {
    ColumnMetaData chunk = thriftChunk(rowGroup, leaf);
    return new ChunkMetadata(chunk, pages(chunk));
  }

  public int rowGroupCount() {
    return firstRows.length - 1;
  }

  public long rowCount(int rowGroup) {
    return firstRows[rowGroup + 1] - firstRows[rowGroup];
  }

  /** Returns the name that the writer gave itself, if any. */
  public @Nullable String createdBy() {
    return metadata.getCreated_by();
  }

  /** Tells whether a column chunk, with its page headers, is encrypted. */
  public boolean isEncrypted(int rowGroup, SchemaNode leaf) {
    return rowGroups().get(rowGroup).getColumns().get(leaf.leafIndex()).isSetCrypto_metadata();
  }

  /** Tells whether this is the plaintext footer of an encrypted file, which has a signature. */
  public boolean isSigned() {
    return metadata.isSetEncryption_algorithm();
  }

  public ColumnMetaData thriftChunk(int rowGroup, SchemaNode leaf) {
    ColumnChunk chunk = rowGroups().get(rowGroup).getColumns().get(leaf.leafIndex());
    if (chunk.isSetCrypto_metadata()) {
      throw new UnsupportedFileException("its column " + leaf + " is encrypted");
    }
    if (!chunk.isSetMeta_data() || chunk.getMeta_data().getType() != leaf.element().getType()) {
      throw new CorruptFileException(
          "the footer is damaged: row group "
              + rowGroup
              + " does not describe column "
              + leaf
              + " as the schema does");
    }
    return chunk.getMeta_data();
  }

  /**
   * Returns where the footer places the pages of a chunk. Some writers leave the dictionary's
   * header out of the size, so pages may run past this range, though never past {@link #dataEnd}.
   */
  public ByteRange pages(ColumnMetaData chunk) {
    long start = start(chunk);
    long size = chunk.getTotal_compressed_size();
    if (start < MAGIC_BYTES || start > dataEnd || size < 0) {
      throw new CorruptFileException(
          "the file is damaged or truncated: the footer places "
              + size
              + " bytes of column "
              + String.join(".", chunk.getPath_in_schema())
              + " at byte "
              + start
              + ", and the data ends at byte "
              + dataEnd);
    }
    return new ByteRange(start, start + Math.min(size, dataEnd - start));
  }

  /**
   * Returns the bytes that a row group spans, from its chunks: {@code RowGroup.file_offset} is
   * wrong in too many files. The range is not empty, and starts within the data.
   */
  public ByteRange extent(int rowGroup) {
    long start = Long.MAX_VALUE;
    long size = 0;
    for (ColumnChunk chunk : rowGroups().get(rowGroup).getColumns()) {
      if (chunk.isSetMeta_data()) {
        start = Math.min(start, start(chunk.getMeta_data()));
        size += Math.max(0, Math.min(dataEnd, chunk.getMeta_data().getTotal_compressed_size()));
      }
    }
    start = start > dataEnd ? MAGIC_BYTES : Math.max(MAGIC_BYTES, start);
    return new ByteRange(start, start + Math.max(1, Math.min(size, dataEnd - start)));
  }

  /** Writers give a dictionary offset of zero, or a data offset of zero, to mean none. */
  private static long start(ColumnMetaData chunk) {
    long dictionary = chunk.isSetDictionary_page_offset() ? chunk.getDictionary_page_offset() : 0;
    long data = chunk.getData_page_offset();
    return dictionary > 0 && (dictionary < data || data <= 0) ? dictionary : data;
  }
}
