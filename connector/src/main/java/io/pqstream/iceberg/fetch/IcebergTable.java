package io.pqstream.iceberg.fetch;

import io.pqstream.crypto.ReadKeys;
import io.pqstream.iceberg.read.InputFiles;
import io.pqstream.iceberg.shim.IcebergLibrary;
import io.pqstream.io.FileSource;
import io.pqstream.io.open.FileSources;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.plan.scan.FooterSample;
import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ValueSizes;
import io.pqstream.spark.plan.scan.ValueSource;
import io.pqstream.spark.shim.Nodes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SerializableTableWithSize;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.ExposesMetadataColumns;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** An Iceberg table, whose rows are found again by {@code _file} and {@code _pos}. */
public final class IcebergTable implements ScannedTable {
  private static final int MOST_LISTED = 1000;

  private final SparkSession spark;
  private final Table table;

  /** As the query sees them, which may be at an earlier snapshot. */
  private final StructType columns;

  private @Nullable FooterSample sample;

  private IcebergTable(SparkSession spark, Table table, StructType columns) {
    this.spark = spark;
    this.table = table;
    this.columns = columns;
  }

  /**
   * Returns null unless a leaf scans a table's rows. The keys of an encrypted table's files are in
   * its manifests, where a reference cannot reach.
   */
  public static @Nullable ScannedTable of(SparkSession spark, LogicalPlan leaf) {
    return (leaf instanceof DataSourceV2ScanRelation built ? built.relation() : leaf)
                instanceof DataSourceV2Relation relation
            && IcebergLibrary.tableBehind(relation.table()) instanceof BaseTable table
            && table.encryption() instanceof PlaintextEncryptionManager
            && table.currentSnapshot() != null
        ? new IcebergTable(
            spark, table, CatalogV2Util.v2ColumnsToStructType(relation.table().columns()))
        : null;
  }

  /**
   * Returns the columns by which a table has ever been partitioned, or null if it is not Iceberg's.
   */
  public static @Nullable Set<String> partitionSources(
      org.apache.spark.sql.connector.catalog.Table named) {
    if (!(IcebergLibrary.tableBehind(named) instanceof Table table)) {
      return null;
    }
    Set<Integer> ids =
        table.specs().values().stream()
            .flatMap(spec -> spec.fields().stream())
            .map(PartitionField::sourceId)
            .collect(Collectors.toSet());
    return TypeUtil.select(table.schema(), ids).columns().stream()
        .map(NestedField::name)
        .collect(Collectors.toSet());
  }

  @Override
  public Object identity() {
    return table.location();
  }

  @Override
  public StructType stored() {
    return columns;
  }

  /** Its files hold the columns by which it is partitioned. */
  @Override
  public StructType partitions() {
    return new StructType();
  }

  @Override
  public PqStreamOptions settings() {
    return PqStreamOptions.of(spark, Map.of());
  }

  @Override
  public long bytes() {
    return PropertyUtil.propertyAsLong(
        Objects.requireNonNullElse(table.currentSnapshot().summary(), Map.of()),
        SnapshotSummary.TOTAL_FILE_SIZE_PROP,
        0);
  }

  /** Files that were added to the table, and not written for it, have no ids. */
  @Override
  public ValueSizes sizes(List<String> field) {
    if (sample == null) {
      sample =
          FooterSample.of(
              List.of(table.location(), table.currentSnapshot().snapshotId()),
              node -> node.fieldId() == null ? node.name() : "#" + node.fieldId(),
              this::survey);
    }
    List<String> ids = find(field).stream().map(each -> "#" + each.fieldId()).toList();
    return sample.sizes(sample.has(ids) ? ids : field);
  }

  /** A catalog that plans scans itself may give no right to read the manifests. */
  private void survey(FooterSample footers) throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
      if (files.size() > FooterSample.MOST_FILES) {
        break;
      }
      try (CloseableIterable<DataFile> listed =
          ManifestFiles.read(manifest, table.io(), table.specs())) {
        for (Iterator<DataFile> each = listed.iterator();
            each.hasNext() && files.size() < MOST_LISTED; ) {
          files.add(each.next().copyWithoutStats());
        }
      }
    }
    for (DataFile file : footers.choose(files, DataFile::fileSizeInBytes)) {
      if (file.format() == FileFormat.PARQUET) {
        InputFile input = table.io().newInputFile(file.location(), file.fileSizeInBytes());
        FileSources sources =
            new FileSources(
                input instanceof HadoopInputFile hadoop
                    ? hadoop.getConf()
                    : spark.sparkContext().hadoopConfiguration(),
                settings().fetch());
        try (FileSource source = InputFiles.open(sources, input)) {
          footers.add(sources.footer(source, ReadKeys.none(file.location())), source);
        }
      } else {
        footers.missFiles();
      }
    }
  }

  /**
   * Returns a field after the structs that hold it. Spark's table does not say which of the schemas
   * it shows, so this is empty if they disagree, as they do once a name has been used again.
   */
  private List<NestedField> find(List<String> field) {
    List<NestedField> candidates =
        versionsOf(field.get(0))
            .filter(
                column ->
                    SparkSchemaUtil.convert(column.type())
                        .equals(columns.apply(field.get(0)).dataType()))
            .toList();
    if (candidates.stream()
            .map(column -> List.of(column.fieldId(), column.type()))
            .distinct()
            .count()
        != 1) {
      return List.of();
    }
    List<NestedField> path = new ArrayList<>(List.of(candidates.get(0)));
    for (String name : field.subList(1, field.size())) {
      Type outer = path.get(path.size() - 1).type();
      NestedField inner = outer.isStructType() ? outer.asStructType().field(name) : null;
      if (inner == null) {
        return List.of();
      }
      path.add(inner);
    }
    return path;
  }

  private Stream<NestedField> versionsOf(String column) {
    return table.schemas().values().stream()
        .map(schema -> schema.asStruct().field(column))
        .filter(Objects::nonNull);
  }

  @Override
  public boolean takesHints() {
    return false;
  }

  @Override
  public boolean isBucketed() {
    return false;
  }

  /** No commit removes a file of the snapshot that it read. */
  @Override
  public boolean canReadTwice(LogicalPlan query) {
    return true;
  }

  /** A struct that has changed may have files that lack all its small fields. */
  @Override
  public boolean canReadFields(String column) {
    List<NestedField> found = find(List.of(column));
    return !found.isEmpty()
        && table.schemas().values().stream()
            .map(schema -> schema.findField(found.get(0).fieldId()))
            .allMatch(
                version ->
                    version == null
                        || (version.type().equals(found.get(0).type())
                            && version.initialDefaultLiteral() == null));
  }

  @Override
  public @Nullable Located locate(LogicalPlan leaf) {
    LogicalPlan whole = withMetadataColumns((DataSourceV2Relation) leaf);
    Map<String, Attribute> metadata =
        ScannedTable.metadata(whole).collect(Collectors.toMap(Attribute::name, column -> column));
    Attribute file = metadata.get(MetadataColumns.FILE_PATH.name());
    Attribute row = metadata.get(MetadataColumns.ROW_POSITION.name());
    // Its files never change, and it does not show their splits.
    Expression none = new Literal(0L, DataTypes.LongType);
    return file == null || row == null
        ? null
        : new Located(
            whole,
            References.location(
                List.of(file, row, none, none, new Literal(0L, DataTypes.TimestampType))));
  }

  /**
   * Spark adds none to a relation that has any. One that is compacted has those of row lineage
   * among its own columns.
   */
  private static LogicalPlan withMetadataColumns(DataSourceV2Relation leaf) {
    List<Attribute> columns = Nodes.output(leaf);
    List<Attribute> data = new ArrayList<>(columns);
    data.removeAll(ScannedTable.metadata(leaf).toList());
    Set<String> names = Set.copyOf(List.of(leaf.schema().fieldNames()));
    ScannedTable.metadata(
            ((ExposesMetadataColumns) Nodes.withOutput(leaf, data)).withMetadataColumns())
        .filter(column -> !names.contains(column.name()))
        .forEach(columns::add);
    return Nodes.withOutput(leaf, columns);
  }

  @Override
  public @Nullable ValueSource values(List<String> field) {
    List<NestedField> path = find(field);
    if (path.isEmpty()) {
      return null;
    }
    Schema only =
        TypeUtil.select(new Schema(path.get(0)), Set.of(path.get(path.size() - 1).fieldId()));
    return new TableValues(
        SerializableTableWithSize.copyOf(table),
        new Schema(only.columns().get(0), MetadataColumns.ROW_POSITION));
  }
}
