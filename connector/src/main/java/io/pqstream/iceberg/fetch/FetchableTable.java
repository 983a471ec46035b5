package io.pqstream.iceberg.fetch;

import io.pqstream.chunk.DecodedSize;
import io.pqstream.spark.large.Fetchable;
import io.pqstream.spark.large.ValueSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SerializableTableWithSize;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table, whose references come from {@code _file} and {@code _pos}.
 *
 * @param columns as the query sees them, which may be at an earlier snapshot
 * @param sizes the stored bytes for each row, by the id of a leaf
 */
record FetchableTable(Table table, StructType columns, Map<Integer, Long> sizes)
    implements Fetchable {
  @Override
  public Map<String, Long> largeColumns() {
    Map<String, Long> large = new HashMap<>();
    if (sizes.values().stream().mapToLong(size -> size).sum() < DecodedSize.LARGE_ROW) {
      return large;
    }
    for (String name : columns.fieldNames()) {
      NestedField field = field(name);
      long bytes =
          field == null
              ? 0
              : TypeUtil.indexById(Types.StructType.of(field)).keySet().stream()
                  .mapToLong(id -> sizes.getOrDefault(id, 0L))
                  .sum();
      if (bytes >= DecodedSize.LARGE_ROW) {
        large.put(name, bytes);
      }
    }
    return large;
  }

  /**
   * Returns the field that a column stands for. Spark's table does not say which of the schemas it
   * shows, so this is null if they disagree, as they do once a name has been used again.
   */
  private @Nullable NestedField field(String name) {
    List<NestedField> fields =
        table.schemas().values().stream()
            .map(schema -> schema.asStruct().field(name))
            .filter(
                field ->
                    field != null
                        && SparkSchemaUtil.convert(field.type())
                            .equals(columns.apply(name).dataType()))
            .toList();
    return fields.stream().map(field -> List.of(field.fieldId(), field.type())).distinct().count()
            == 1
        ? fields.get(0)
        : null;
  }

  /** No commit removes a file of the snapshot that it read. */
  @Override
  public boolean canReadTwice(LogicalPlan query) {
    return true;
  }

  @Override
  public @Nullable List<Expression> reference(Map<String, Attribute> metadata) {
    Attribute file = metadata.get(MetadataColumns.FILE_PATH.name());
    Attribute row = metadata.get(MetadataColumns.ROW_POSITION.name());
    return file == null || row == null ? null : List.of(file, row, Literal$.MODULE$.apply(0L));
  }

  @Override
  public OptionalLong largestPage() {
    return OptionalLong.empty();
  }

  @Override
  public long bytes() {
    return PropertyUtil.propertyAsLong(
        Objects.requireNonNullElse(table.currentSnapshot().summary(), Map.of()),
        SnapshotSummary.TOTAL_FILE_SIZE_PROP,
        0);
  }

  @Override
  public ValueSource values(List<String> names) {
    List<NestedField> fields = new ArrayList<>();
    names.forEach(name -> fields.add(Objects.requireNonNull(field(name))));
    fields.add(MetadataColumns.ROW_POSITION);
    return new TableValues(SerializableTableWithSize.copyOf(table), new Schema(fields));
  }
}
