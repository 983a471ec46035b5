package io.pqstream.format;

import io.pqstream.crypto.KeyException;
import io.pqstream.crypto.ReadKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * A file's metadata, checked for consistency. Tasks share the footer of a plain file, so nothing
 * may change it. That of an encrypted file holds its reader's keys, and belongs to one thread.
 */
public final class Footer {
  /** The length of the magic bytes that open and close a file. */
  public static final int MAGIC_BYTES = 4;

  /** The length of what follows the metadata: its length, and the magic bytes. */
  public static final int TRAILER_BYTES = Integer.BYTES + MAGIC_BYTES;

  /** The key under which Spark's writer records its schema, as JSON. */
  public static final String SPARK_SCHEMA_KEY = "org.apache.spark.sql.parquet.row.metadata";

  /** How the footer says that the bounds in a column's statistics are ordered. */
  public enum DeclaredOrder {
    UNSTATED,
    TYPE_DEFINED,
    IEEE_754_TOTAL,
    INT96_TIMESTAMP,
    /** An order that is newer than this reader. */
    UNKNOWN
  }

  private final FileMetaData header;
  private final Schema schema;
  private final WriterQuirks writer;
  private final List<RowGroupMetadata> rowGroups;
  private final long dataEnd;
  private final long[] firstRows;
  private final @Nullable FileDecryption decryption;

  private Footer(
      FileMetaData header,
      Schema schema,
      WriterQuirks writer,
      List<RowGroupMetadata> rowGroups,
      long dataEnd,
      @Nullable FileDecryption decryption) {
    this.header = header;
    this.decryption = decryption;
    this.schema = schema;
    this.writer = writer;
    this.rowGroups = rowGroups;
    this.dataEnd = dataEnd;
    this.firstRows = new long[rowGroups.size() + 1];
    for (int i = 0; i < rowGroups.size(); i++) {
      long rows = rowGroups.get(i).rowCount();
      int columns = rowGroups.get(i).chunks().size();
      firstRows[i + 1] = firstRows[i] + rows;
      if (firstRows[i + 1] < 0 || (rows > 0 && columns != schema.leaves().size())) {
        throw new CorruptFileException(
            "the footer is damaged: row group %s has %s rows in %s of the %s columns"
                .formatted(i, rows, columns, schema.leaves().size()));
      }
    }
  }

  /** Parses metadata that starts at byte {@code dataEnd} of its file, and keeps the array. */
  public static Footer parse(byte[] encoded, long dataEnd) {
    FileMetaData header = new FileMetaData();
    List<RowGroupMetadata> rowGroups = new ArrayList<>();
    try {
      byte[] rest =
          CompactReader.parse(
              encoded,
              0,
              thrift -> {
                byte[] before = Arrays.copyOf(encoded, (int) FooterLayout.findRowGroups(thrift));
                for (int left = FooterLayout.enterRowGroups(thrift); left > 0; left--) {
                  rowGroups.add(new RowGroupMetadata(thrift, encoded, dataEnd));
                }
                byte[] after = Arrays.copyOfRange(encoded, (int) thrift.position(), encoded.length);
                return FooterLayout.withoutRowGroups(before, after);
              });
      ThriftStructs.read(header, rest, 0, rest.length);
      SchemaEnums.check(rest, header.getSchema());
      NewerFields.restore(rest, header);
    } catch (CorruptFileException e) {
      throw damaged(e);
    }
    WriterQuirks writer =
        WriterQuirks.of(header.getCreated_by(), keyValue(header, WriterQuirks.ORIGINAL_WRITER_KEY));
    return new Footer(header, Schema.of(header.getSchema()), writer, rowGroups, dataEnd, null);
  }

  static CorruptFileException damaged(CorruptFileException cause) {
    return cause.isDamage()
        ? new CorruptFileException("the footer is damaged: " + cause.getMessage(), cause)
        : cause;
  }

  /** Reads the footer of a file for which there are no keys. See {@link StoredFooter#read}. */
  public static Footer read(ByteSource file, long length) throws IOException {
    return StoredFooter.read(file, length).open(ReadKeys.none("the file"));
  }

  Footer with(FileDecryption opened) {
    return new Footer(header, schema, writer, rowGroups, dataEnd, opened);
  }

  /** Returns the footer of a file like this one that has only the given row group. */
  public Footer with(RowGroupMetadata rowGroup) {
    return new Footer(header, schema, writer, List.of(rowGroup), rowGroup.dataEnd(), null);
  }

  /** Returns a footer with this schema, and without row groups, keys or a writer. */
  public Footer schemaAlone() {
    FileMetaData bare = new FileMetaData(header.getVersion(), header.getSchema(), 0, List.of());
    return new Footer(bare, schema, WriterQuirks.UNKNOWN, List.of(), dataEnd, null);
  }

  /** Returns all but the row groups. */
  FileMetaData header() {
    return header;
  }

  public Schema schema() {
    return schema;
  }

  RowGroupMetadata rowGroup(int index) {
    return rowGroups.get(index);
  }

  /** Returns the position of the metadata, before which every page and index ends. */
  public long dataEnd() {
    return dataEnd;
  }

  /** Returns the number of rows in the file before a row group. */
  public long firstRow(int rowGroup) {
    return firstRows[rowGroup];
  }

  /** Returns the row group that has a row, or their number for a row past the last. */
  public int rowGroupOf(long row) {
    int found = Arrays.binarySearch(firstRows, row);
    int group = found >= 0 ? found : -found - 2;
    while (group < rowGroupCount() && rowCount(group) == 0) {
      group++;
    }
    return group;
  }

  /** Returns the value that the writer stored under {@code key}, if any. */
  public @Nullable String keyValue(String key) {
    return keyValue(header, key);
  }

  /** Returns the key-value metadata. A key without a value is left out. */
  public Map<String, String> keyValues() {
    Map<String, String> all = new LinkedHashMap<>();
    if (header.isSetKey_value_metadata()) {
      header.getKey_value_metadata().stream()
          .filter(KeyValue::isSetValue)
          .forEach(pair -> all.put(pair.getKey(), pair.getValue()));
    }
    return all;
  }

  private static @Nullable String keyValue(FileMetaData header, String key) {
    String value = null;
    if (header.isSetKey_value_metadata()) {
      for (KeyValue pair : header.getKey_value_metadata()) {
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
   * @throws KeyException if the chunk is encrypted, and its key is missing or wrong
   */
  public ChunkMetadata chunk(int rowGroup, SchemaNode leaf) {
    ChunkMetadata chunk = rowGroups.get(rowGroup).chunks().get(leaf.leafIndex());
    if (chunk.isEncrypted()) {
      if (decryption == null) {
        throw new CorruptFileException(
            "the footer is damaged: it names no algorithm for the encrypted column " + leaf);
      }
      chunk = decryption.open(chunk, rowGroups.get(rowGroup).ordinalOr(rowGroup), leaf);
    }
    if (!chunk.hasType(leaf.type())) {
      throw new CorruptFileException(
          "the footer is damaged: row group %s does not describe column %s as the schema does"
              .formatted(rowGroup, leaf));
    }
    return chunk;
  }

  public int rowGroupCount() {
    return firstRows.length - 1;
  }

  public long rowCount(int rowGroup) {
    return firstRows[rowGroup + 1] - firstRows[rowGroup];
  }

  /** Returns the name that the writer gave itself, if any. */
  public @Nullable String createdBy() {
    return header.getCreated_by();
  }

  /** Tells whether a column chunk, with its page headers, is encrypted. */
  public boolean isEncrypted(int rowGroup, SchemaNode leaf) {
    return rowGroups.get(rowGroup).chunks().get(leaf.leafIndex()).isEncrypted();
  }

  /** Tells whether a chunk is plain, or its key is at hand. This may ask a key service. */
  public boolean canDecrypt(int rowGroup, SchemaNode leaf) {
    try {
      return !isEncrypted(rowGroup, leaf) || chunk(rowGroup, leaf).seals() != null;
    } catch (KeyException e) {
      return false;
    }
  }

  /** Returns how the file is encrypted, or null if it is plain. */
  public @Nullable FileDecryption decryption() {
    return decryption;
  }

  /** Returns what is known of the program that wrote the pages and gathered their statistics. */
  public WriterQuirks writer() {
    return writer;
  }

  public DeclaredOrder declaredOrder(SchemaNode leaf) {
    if (header.getColumn_ordersSize() != schema.leaves().size()) {
      return DeclaredOrder.UNSTATED;
    }
    ColumnOrder order = header.getColumn_orders().get(leaf.leafIndex());
    if (order.isSetTYPE_ORDER()) {
      return DeclaredOrder.TYPE_DEFINED;
    }
    if (NewerFields.isInt96Order(order)) {
      return DeclaredOrder.INT96_TIMESTAMP;
    }
    return order.isSetIEEE_754_TOTAL_ORDER() ? DeclaredOrder.IEEE_754_TOTAL : DeclaredOrder.UNKNOWN;
  }

  /** Returns the bytes that a row group spans. The range is not empty, and starts in the data. */
  public ByteRange extent(int rowGroup) {
    return rowGroups.get(rowGroup).extent();
  }
}
