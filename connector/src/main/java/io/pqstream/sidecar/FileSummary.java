package io.pqstream.sidecar;

import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.TypeDefinedOrder;
import org.jspecify.annotations.Nullable;

/**
 * One data file's part of a sidecar, already encoded, so that it is small on its way to the driver.
 */
public final class FileSummary implements Serializable {
  static final String ARROW_SCHEMA = "ARROW:schema";

  private static final long serialVersionUID = 1L;
  private static final int LONGEST_BOUND = 4096;

  final String name;
  final FileVersion version;
  final byte[] profile;
  final @Nullable String arrowSchema;
  final byte[] rowGroups;
  final int rowGroupCount;
  final long rows;

  FileSummary(
      String name,
      FileVersion version,
      byte[] profile,
      @Nullable String arrowSchema,
      byte[] rowGroups,
      int rowGroupCount,
      long rows) {
    this.name = name;
    this.version = version;
    this.profile = profile;
    this.arrowSchema = arrowSchema;
    this.rowGroups = rowGroups;
    this.rowGroupCount = rowGroupCount;
    this.rows = rows;
  }

  /** Reads the footer of the file that has the path {@code name} below the sidecar's folder. */
  public static FileSummary read(FileSources sources, String name, FileVersion version)
      throws IOException {
    try (FileSource file = sources.open(version)) {
      return of(name, version, sources.footer(file));
    } catch (UnsupportedFileException e) {
      throw new IOException(
          "A sidecar cannot describe " + version.path() + ": " + e.getMessage(), e);
    }
  }

  static FileSummary of(String name, FileVersion version, Footer footer) {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    for (int i = 0; i < footer.rowGroups().size(); i++) {
      encoded.writeBytes(Thrift.encode(rowGroup(footer, i, name)));
    }
    int count = footer.rowGroups().size();
    return new FileSummary(
        name,
        version,
        Thrift.encode(profile(footer.metadata())),
        footer.keyValue(ARROW_SCHEMA),
        encoded.toByteArray(),
        count,
        footer.firstRow(count));
  }

  /** Returns about how much memory it takes. */
  public long size() {
    return (long) profile.length
        + rowGroups.length
        + (arrowSchema == null ? 0 : arrowSchema.length());
  }

  private static RowGroup rowGroup(Footer footer, int index, String name) {
    RowGroup group = footer.rowGroups().get(index).deepCopy();
    // The ordinal has 16 bits, and readers check it against the position in the list.
    group.unsetOrdinal();
    for (SchemaNode leaf : footer.schema().leaves()) {
      if (leaf.leafIndex() < group.getColumnsSize()) {
        ColumnChunk chunk = group.getColumns().get(leaf.leafIndex());
        chunk.setFile_path(name);
        ColumnMetaData pages = footer.thriftChunk(index, leaf);
        if (!isUnderstood(footer.metadata(), leaf) || isOversized(pages.getStatistics())) {
          chunk.getMeta_data().unsetStatistics();
        }
      }
    }
    return group;
  }

  /** Thrift cannot write back a type or an order that it does not know, and bounds need both. */
  private static boolean isUnderstood(FileMetaData metadata, SchemaNode leaf) {
    boolean unknownOrder =
        leaf.leafIndex() < metadata.getColumn_ordersSize()
            && !metadata.getColumn_orders().get(leaf.leafIndex()).isSet();
    return !unknownOrder && !hasUnknownType(leaf.element());
  }

  private static boolean hasUnknownType(SchemaElement element) {
    return element.isSetLogicalType() && !element.getLogicalType().isSet();
  }

  private static boolean isOversized(@Nullable Statistics statistics) {
    return statistics != null
        && Stream.of(statistics.min, statistics.max, statistics.min_value, statistics.max_value)
            .filter(Objects::nonNull)
            .mapToInt(ByteBuffer::remaining)
            .anyMatch(length -> length > LONGEST_BOUND);
  }

  private static FileMetaData profile(FileMetaData file) {
    List<SchemaElement> schema = new ArrayList<>();
    for (SchemaElement element : file.getSchema()) {
      schema.add(hasUnknownType(element) ? withoutLogicalType(element) : element);
    }
    FileMetaData profile =
        new FileMetaData(file.getVersion(), schema, 0, List.of())
            .setCreated_by(file.getCreated_by());
    if (file.isSetColumn_orders()) {
      for (ColumnOrder order : file.getColumn_orders()) {
        profile.addToColumn_orders(
            order.isSet() ? order : ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()));
      }
    }
    if (file.isSetKey_value_metadata()) {
      file.getKey_value_metadata().stream()
          .filter(FileSummary::changesMeaning)
          .forEach(profile::addToKey_value_metadata);
    }
    return profile;
  }

  private static SchemaElement withoutLogicalType(SchemaElement element) {
    SchemaElement copy = new SchemaElement(element.getName());
    for (SchemaElement._Fields field : SchemaElement._Fields.values()) {
      if (field != SchemaElement._Fields.LOGICAL_TYPE && element.isSet(field)) {
        copy.setFieldValue(field, element.getFieldValue(field));
      }
    }
    return copy;
  }

  /**
   * Spark's keys give its schema and calendar; the other names who really gathered the statistics.
   */
  private static boolean changesMeaning(KeyValue pair) {
    return pair.getKey().startsWith("org.apache.spark.")
        || pair.getKey().equals("original.created.by");
  }
}
