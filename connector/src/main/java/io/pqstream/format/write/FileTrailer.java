package io.pqstream.write;

import io.pqstream.format.LittleEndian;
import io.pqstream.format.ThriftStructs;
import io.pqstream.memory.ChunkedBuffer;
import io.pqstream.memory.Closeables;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData._Fields;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.protocol.TStruct;

/**
 * What follows a file's last row group: column indexes, offset indexes and the footer. They wait as
 * bytes in buffers that can spill, so a file's memory does not grow with its row groups. Until the
 * end, the offset of an index counts from the start of its buffer.
 */
final class FileTrailer implements Closeable {
  /**
   * In the form that parquet-java must parse before it trusts statistics of byte arrays. Spark and
   * Hive take INT96 for Impala's local time unless the name starts with {@code parquet-mr}.
   */
  private static final String CREATED_BY =
      "parquet-mr-pqstream version "
          + Objects.requireNonNullElse(
              FileTrailer.class.getPackage().getImplementationVersion(), "0.0.0")
          + " (build n/a)";

  // Thrift's type codes, whose own class the format's jar leaves out.
  private static final byte I32 = 8;
  private static final byte I64 = 10;
  private static final byte STRING = 11;
  private static final byte STRUCT = 12;
  private static final byte LIST = 15;

  private final FileLayout layout;
  private final ChunkedBuffer columnIndexes;
  private final ChunkedBuffer offsetIndexes;
  private final ChunkedBuffer rowGroups;
  private int rowGroupCount;
  private long rowCount;

  FileTrailer(FileLayout layout, WriteContext context) {
    this.layout = layout;
    this.columnIndexes = context.newTrailerBuffer();
    this.offsetIndexes = context.newTrailerBuffer();
    this.rowGroups = context.newTrailerBuffer();
  }

  /** Keeps the indexes of a chunk, and notes in it where they are. */
  void addIndexes(ColumnChunk chunk, @Nullable ColumnIndex columnIndex, OffsetIndex offsetIndex)
      throws IOException {
    if (columnIndex != null) {
      chunk.setColumn_index_offset(columnIndexes.size());
      chunk.setColumn_index_length(append(columnIndex, columnIndexes));
    }
    chunk.setOffset_index_offset(offsetIndexes.size());
    chunk.setOffset_index_length(append(offsetIndex, offsetIndexes));
  }

  void addRowGroup(RowGroup group) throws IOException {
    byte[] bytes = ThriftOutput.toBytes(group);
    rowGroups.write(littleEndian(bytes.length));
    rowGroups.write(bytes);
    rowGroupCount++;
    rowCount += group.getNum_rows();
  }

  /** Writes everything up to the closing magic number. */
  void writeTo(FileOutput out) throws IOException {
    long columnIndexStart = out.position();
    out.transferFrom(columnIndexes, columnIndexes.size());
    long offsetIndexStart = out.position();
    out.transferFrom(offsetIndexes, offsetIndexes.size());
    long footerStart = out.position();
    ThriftOutput.write(footer -> writeFooter(footer, columnIndexStart, offsetIndexStart), out);
    long length = out.position() - footerStart;
    if (length > Integer.MAX_VALUE) {
      throw new IOException("The footer passes 2 GiB. Raise rowGroupSize or write more files.");
    }
    out.write(littleEndian((int) length));
  }

  @Override
  public void close() throws IOException {
    Closeables.closeAll(List.of(columnIndexes, offsetIndexes, rowGroups));
  }

  /** Writes the fields of {@code FileMetaData} itself, to hold one row group at a time. */
  private void writeFooter(TProtocol out, long columnIndexStart, long offsetIndexStart)
      throws TException, IOException {
    out.writeStructBegin(new TStruct("FileMetaData"));
    beginField(out, _Fields.VERSION, I32);
    out.writeI32(1);
    writeList(out, _Fields.SCHEMA, layout.elements());
    beginField(out, _Fields.NUM_ROWS, I64);
    out.writeI64(rowCount);
    beginField(out, _Fields.ROW_GROUPS, LIST);
    out.writeListBegin(new TList(STRUCT, rowGroupCount));
    for (int i = 0; i < rowGroupCount; i++) {
      takeRowGroup(columnIndexStart, offsetIndexStart).write(out);
    }
    writeList(out, _Fields.KEY_VALUE_METADATA, layout.keyValues());
    beginField(out, _Fields.CREATED_BY, STRING);
    out.writeString(CREATED_BY);
    ColumnOrder order = ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
    writeList(out, _Fields.COLUMN_ORDERS, Collections.nCopies(layout.columns().size(), order));
    out.writeFieldStop();
    out.writeStructEnd();
  }

  private RowGroup takeRowGroup(long columnIndexStart, long offsetIndexStart) throws IOException {
    byte[] bytes = rowGroups.take(LittleEndian.getInt(rowGroups.take(Integer.BYTES), 0));
    RowGroup group = new RowGroup();
    ThriftStructs.read(group, bytes, 0, bytes.length);
    for (ColumnChunk chunk : group.getColumns()) {
      if (chunk.isSetColumn_index_offset()) {
        chunk.setColumn_index_offset(columnIndexStart + chunk.getColumn_index_offset());
      }
      chunk.setOffset_index_offset(offsetIndexStart + chunk.getOffset_index_offset());
    }
    return group;
  }

  private static void writeList(TProtocol out, _Fields field, List<? extends TBase<?, ?>> structs)
      throws TException {
    beginField(out, field, LIST);
    out.writeListBegin(new TList(STRUCT, structs.size()));
    for (TBase<?, ?> struct : structs) {
      struct.write(out);
    }
  }

  /** In the compact protocol, nothing marks the end of a field or a list. */
  private static void beginField(TProtocol out, _Fields field, byte type) throws TException {
    out.writeFieldBegin(new TField(field.getFieldName(), type, field.getThriftFieldId()));
  }

  private static int append(TBase<?, ?> index, ChunkedBuffer buffer) throws IOException {
    byte[] bytes = ThriftOutput.toBytes(index);
    buffer.write(bytes);
    return bytes.length;
  }

  private static byte[] littleEndian(int value) {
    byte[] bytes = new byte[Integer.BYTES];
    LittleEndian.putInt(bytes, 0, value);
    return bytes;
  }
}
