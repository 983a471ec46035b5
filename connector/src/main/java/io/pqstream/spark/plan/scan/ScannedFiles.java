package io.pqstream.spark.plan.scan;

import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.HiddenNames;
import io.pqstream.io.open.FileSources;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.shim.Commands;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v2.DataFile;
import io.pqstream.spark.v2.PqStreamScan;
import io.pqstream.spark.v2.PqStreamTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.ExposesMetadataColumns;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Files that Hadoop opens: a folder or a Parquet table on either route, or a Delta table. */
public final class ScannedFiles implements ScannedTable {
  private static final int MOST_LISTED = 100;

  private final SparkSession spark;
  private final Map<String, String> options;
  private final List<Path> roots;
  private final StructType partitions;
  private final StructType stored;
  private final @Nullable HadoopFsRelation relation;
  private final Supplier<List<FileVersion>> listed;

  /** The stored columns, field for field, as the files have them. Null unless a log says so. */
  private final @Nullable StructType logged;

  private @Nullable PqStreamOptions settings;
  private @Nullable FooterSample sample;
  private long bytes = -1;

  private ScannedFiles(SparkSession spark, PqStreamTable table, Supplier<List<FileVersion>> files) {
    this.spark = spark;
    this.options = table.options();
    this.roots = table.listing().roots();
    this.partitions = table.listing().partitionSchema();
    this.stored = Commands.without(table.listing().schema(), List.of(partitions.fieldNames()));
    this.relation = null;
    this.listed = files;
    this.logged = null;
  }

  /** Takes what turns columns into those of the files, if a table's log lists them. */
  public ScannedFiles(
      SparkSession spark, HadoopFsRelation files, @Nullable UnaryOperator<StructType> inFiles) {
    this.spark = spark;
    this.options = PqStreamFileFormat.toJava(files.options());
    this.roots = Nodes.roots(files);
    this.partitions = files.partitionSchema();
    this.stored = Commands.without(files.dataSchema(), List.of(partitions.fieldNames()));
    this.relation = files;
    this.listed =
        () ->
            files.location() instanceof PartitioningAwareFileIndex index
                ? Nodes.files(index).stream().map(FileVersion::of).toList()
                : List.of();
    this.logged = inFiles == null ? null : inFiles.apply(stored);
  }

  /** Returns null unless a leaf has pqstream's own table or format. */
  static @Nullable ScannedTable ofFolder(SparkSession spark, LogicalPlan leaf) {
    if (leaf instanceof DataSourceV2ScanRelation built
        && built.scan() instanceof PqStreamScan scan) {
      return new ScannedFiles(spark, scan.table(), scan::files);
    }
    PqStreamTable table =
        leaf instanceof DataSourceV2Relation v2 ? PqStreamTable.of(v2.table()) : null;
    if (table != null) {
      return new ScannedFiles(
          spark, table, () -> table.listing().files().stream().map(DataFile::version).toList());
    }
    return leaf instanceof LogicalRelation v1
            && v1.relation() instanceof HadoopFsRelation files
            && files.fileFormat() instanceof PqStreamFileFormat
        ? new ScannedFiles(spark, files, null)
        : null;
  }

  @Override
  public Object identity() {
    return roots;
  }

  @Override
  public StructType stored() {
    return stored;
  }

  @Override
  public StructType partitions() {
    return partitions;
  }

  @Override
  public PqStreamOptions settings() {
    if (settings == null) {
      settings = PqStreamOptions.of(spark, options);
    }
    return settings;
  }

  @Override
  public long bytes() {
    if (bytes < 0) {
      bytes =
          relation == null
              ? listed.get().stream().mapToLong(FileVersion::length).sum()
              : relation.location().sizeInBytes();
    }
    return bytes;
  }

  @Override
  public ValueSizes sizes(List<String> field) {
    if (sample == null) {
      long newest = listed.get().stream().mapToLong(FileVersion::modificationTime).max().orElse(0);
      sample =
          FooterSample.of(
              List.of(roots, bytes(), newest), node -> lowerCase(node.name()), this::survey);
    }
    List<String> names = new ArrayList<>();
    DataType type = inFiles(field);
    while (names.size() < field.size()) {
      StructField only = ((StructType) type).fields()[0];
      names.add(lowerCase(only.name()));
      type = only.dataType();
    }
    return sample.sizes(names);
  }

  private static String lowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private void survey(FooterSample footers) throws IOException {
    Configuration hadoop = HadoopConfigurations.of(spark, options);
    List<FileVersion> files = listed.get();
    if (files.isEmpty() && relation != null) {
      files = logged == null ? firstListed(hadoop, footers) : someLogged(relation, hadoop, footers);
    }
    List<FileVersion> data =
        files.stream()
            .filter(
                file ->
                    file.length() > 0
                        && !HiddenNames.isHidden(
                            file.path().substring(file.path().lastIndexOf('/') + 1)))
            .toList();
    FileSources sources = new FileSources(hadoop, settings().fetch());
    for (FileVersion file : footers.choose(data, FileVersion::length)) {
      try (FileSource source = sources.open(file.withoutTime())) {
        footers.add(sources.footer(source), source);
      }
    }
  }

  /** A catalog's table lists only the partitions that its query needs, and not yet. */
  private List<FileVersion> firstListed(Configuration hadoop, FooterSample footers)
      throws IOException {
    footers.missFiles();
    List<FileVersion> files = new ArrayList<>();
    for (Path root : roots) {
      var all = root.getFileSystem(hadoop).listFiles(root, /* recursive= */ true);
      while (files.size() < MOST_LISTED && all.hasNext()) {
        files.add(FileVersion.of(all.next()));
      }
    }
    return files;
  }

  /** A log gives the paths at no cost, but not the lengths, so these are spread evenly. */
  private static List<FileVersion> someLogged(
      HadoopFsRelation table, Configuration hadoop, FooterSample footers) throws IOException {
    String[] paths = table.inputFiles();
    int count = Math.min(paths.length, FooterSample.MOST_FILES);
    if (count < paths.length) {
      footers.missFiles();
    }
    List<FileVersion> files = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      // Delta's are not encoded, as Spark's own would be.
      Path path = new Path(paths[(int) ((long) i * paths.length / count) - 1]);
      files.add(FileVersion.of(path.getFileSystem(hadoop).getFileStatus(path)));
    }
    return files;
  }

  @Override
  public boolean takesHints() {
    return true;
  }

  @Override
  public boolean isBucketed() {
    return relation != null && relation.bucketSpec().isDefined();
  }

  @Override
  public boolean canReadTwice(LogicalPlan query) {
    if (query instanceof InsertIntoHadoopFsRelationCommand write
        && write.mode() == SaveMode.Overwrite
        && !write.dynamicPartitionOverwrite()) {
      String output = write.outputPath() + "/";
      if (roots.stream()
          .map(path -> path + "/")
          .anyMatch(path -> path.startsWith(output) || output.startsWith(path))) {
        return false;
      }
    }
    return !settings().ignoreCorruptFiles() && !settings().ignoreMissingFiles();
  }

  /**
   * Spark's reader would not take the hint for exact structs, and a default is for a whole column.
   */
  @Override
  public boolean canReadFields(String column) {
    return Fallback.forcedBy(settings()) == null
        && SparkInternal.PUSHDOWN.isLinked()
        && !stored.apply(column).metadata().contains("EXISTS_DEFAULT");
  }

  @Override
  public @Nullable Located locate(LogicalPlan leaf) {
    List<String> names = List.of(References.LOCATION.fieldNames());
    LogicalPlan whole = ((ExposesMetadataColumns) leaf).withMetadataColumns();
    // It has another name if the table has a column named _metadata.
    Attribute column =
        ScannedTable.metadata(whole)
            .filter(
                each ->
                    each.dataType() instanceof StructType fields
                        && List.of(fields.fieldNames()).containsAll(names))
            .findFirst()
            .orElse(null);
    if (column == null) {
      return null;
    }
    if (relation == null || logged != null || leaf.outputSet().contains(column)) {
      return new Located(
          whole,
          References.location(names.stream().map(name -> Terms.field(column, name)).toList()));
    }
    // Spark would prune the struct to the same, in a time that grows with the square of the
    // columns.
    StructType all = (StructType) column.dataType();
    Attribute pruned =
        column.withDataType(
            new StructType(names.stream().map(all::apply).toArray(StructField[]::new)));
    List<Attribute> output = Nodes.output(leaf);
    output.add(pruned);
    return new Located(Nodes.withRelation((LogicalRelation) leaf, relation, output), pruned);
  }

  @Override
  public ValueSource values(List<String> field) {
    return new FileValues(
        roots.get(0).toString(), inFiles(field), new HashMap<>(options), logged == null);
  }

  /** Returns a schema of the files that has only one field, within the structs that hold it. */
  private StructType inFiles(List<String> field) {
    return only(field, stored, Objects.requireNonNullElse(logged, stored));
  }

  private static StructType only(List<String> field, StructType named, StructType inFiles) {
    int ordinal = named.fieldIndex(field.get(0));
    StructField found = inFiles.fields()[ordinal];
    if (field.size() > 1) {
      StructType inner = (StructType) named.fields()[ordinal].dataType();
      found =
          TypeTrees.withType(
              found, only(field.subList(1, field.size()), inner, (StructType) found.dataType()));
    }
    return new StructType(new StructField[] {found});
  }
}
