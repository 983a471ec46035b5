package io.pqstream.spark.v2;

import io.pqstream.io.FileVersion;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.filter.ColumnBound;
import io.pqstream.spark.filter.NamedField;
import io.pqstream.spark.sidecar.SidecarPlanner;
import io.pqstream.spark.sidecar.Sidecars;
import io.pqstream.spark.task.FileSplit;
import io.pqstream.spark.task.Narrowable;
import io.pqstream.spark.task.OutputLayout;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.ScanGoal;
import io.pqstream.spark.task.ScanHints;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.types.TypeTrees;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeFiltering;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A read of some columns of some files. Scans that yield the same rows are equal, which is what
 * lets Spark reuse exchanges and subqueries. Spark builds scans just to ask their size, so a scan
 * does no I/O until its partitions are planned.
 */
public final class PqStreamScan
    implements Scan, Batch, SupportsReportStatistics, SupportsRuntimeFiltering, Narrowable {
  /** What Spark adds to the size of the fields when it estimates a row. */
  private static final int ROW_OVERHEAD = 8;

  private final SparkSession spark;
  private final PqStreamTable table;
  private final PqStreamOptions options;
  private final StructType readSchema;
  private final List<Filter> filters;
  private final List<Expression> partitionFilters;
  private final List<DataFile> files;

  private ScanHints hints = ScanHints.NONE;
  private List<ColumnBound> bounds = List.of();
  private @Nullable ReadSpec spec;
  private SidecarPlanner.@Nullable Plan pruning;
  private long rowGroupsInDroppedSplits;

  /** Takes the files that {@code partitionFilters} have left. */
  public PqStreamScan(
      SparkSession spark,
      PqStreamTable table,
      StructType readSchema,
      List<Filter> filters,
      List<Expression> partitionFilters,
      List<DataFile> files) {
    this.spark = spark;
    this.table = table;
    this.options = PqStreamOptions.of(spark, table.options());
    this.readSchema = readSchema;
    this.filters = options.filterPushdown() ? filters : List.of();
    this.files = files;
    this.partitionFilters = partitionFilters;
  }

  /** Returns a scan like this, which is told some hints and cuts its splits as a session says. */
  public PqStreamScan with(SparkSession splitting, ScanHints other) {
    PqStreamScan told =
        new PqStreamScan(splitting, table, readSchema, filters, partitionFilters, files);
    told.hints = other;
    return told;
  }

  /** Returns a scan like this, with the column {@link ScanGoal#WEIGHT}. */
  public PqStreamScan weighted() {
    return new PqStreamScan(
        spark, table, readSchema.add(ScanGoal.WEIGHT), filters, partitionFilters, files);
  }

  public ScanHints hints() {
    return hints;
  }

  public SparkSession session() {
    return spark;
  }

  @Override
  public synchronized void narrow(List<ColumnBound> found) {
    bounds = found;
    spec = null;
    pruning = null;
  }

  public PqStreamTable table() {
    return table;
  }

  private OutputLayout layout() {
    return OutputLayout.of(readSchema, table.listing().schema(), table.listing().partitionSchema());
  }

  private long bytes() {
    return files.stream().mapToLong(file -> file.version().length()).sum();
  }

  Listing listing() {
    return table.listing();
  }

  /** Returns the filters that the listing has settled, and that the plan therefore lacks. */
  List<Expression> partitionFilters() {
    return partitionFilters;
  }

  /** Returns the folders and files that the user named. */
  public List<Path> roots() {
    return table.listing().roots();
  }

  /** Returns the files that are read. */
  public List<FileVersion> files() {
    return files.stream().map(DataFile::version).toList();
  }

  @Override
  public StructType readSchema() {
    return readSchema;
  }

  @Override
  public String description() {
    return "PqStreamScan"
        + hints
        + " Files: "
        + files.size()
        + " of "
        + table.listing().files().size()
        + ", PushedFilters: "
        + filters
        + ", ReadSchema: "
        + readSchema.simpleString();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    boolean nested =
        Arrays.stream(readSchema.fields())
            .anyMatch(
                field ->
                    field.dataType() instanceof StructType
                        || !TypeTrees.children(field.dataType()).isEmpty());
    return isOn("spark.sql.parquet.enableVectorizedReader")
            && (!nested || isOn("spark.sql.parquet.enableNestedColumnVectorizedReader"))
        ? ColumnarSupportMode.SUPPORTED
        : ColumnarSupportMode.UNSUPPORTED;
  }

  private boolean isOn(String setting) {
    return Boolean.parseBoolean(spark.conf().get(setting, "true").strip());
  }

  /** Estimates as Spark does for {@code parquet}: the files' size, scaled to the columns read. */
  @Override
  public Statistics estimateStatistics() {
    double bytes = (double) bytes();
    bytes *= Double.parseDouble(spark.conf().get("spark.sql.sources.fileCompressionFactor", "1"));
    bytes *= ROW_OVERHEAD + readSchema.defaultSize();
    bytes /= ROW_OVERHEAD + table.listing().schema().defaultSize();
    return new Estimate(OptionalLong.of(Math.max(1, (long) bytes)), OptionalLong.empty());
  }

  /** Has Spark add its filters from joins to the plan, where {@link LatePruning} acts on them. */
  @Override
  public NamedReference[] filterAttributes() {
    List<String> read = List.of(readSchema.fieldNames());
    return Arrays.stream(table.listing().partitionSchema().fieldNames())
        .filter(name -> read.contains(name) && LatePruning.isPossible(table.listing()))
        .map(name -> Expressions.column(NamedField.quote(name)))
        .toArray(NamedReference[]::new);
  }

  /** Does nothing: a scan with such filters has been replaced by the time that they are known. */
  @Override
  public void filter(Filter[] runtimeFilters) {}

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(spec(), columnarSupportMode() == ColumnarSupportMode.SUPPORTED);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Arrays.stream(ScanMetric.values()).map(ScanMetric::declare).toArray(CustomMetric[]::new);
  }

  @Override
  public synchronized CustomTaskMetric[] reportDriverMetrics() {
    return pruning == null
        ? new CustomTaskMetric[0]
        : new CustomTaskMetric[] {
          ScanMetric.FILES_PRUNED.report(pruning.filesPruned()),
          ScanMetric.ROW_GROUPS_PRUNED.report(pruning.rowGroupsPruned() + rowGroupsInDroppedSplits)
        };
  }

  private synchronized ReadSpec spec() {
    if (spec == null) {
      Configuration hadoop = HadoopConfigurations.of(spark, table.options());

      spec = ReadSpec.of(spark, table.options(), hadoop, layout(), filters, hints).within(bounds);
    }
    return spec;
  }

  @Override
  public synchronized InputPartition[] planInputPartitions() {
    if (pruning == null) {
      pruning = Sidecars.prune(spec(), roots(), files());
    }
    SidecarPlanner.Plan sidecars = pruning;
    rowGroupsInDroppedSplits = 0;
    SplitPacking packing = SplitPacking.of(spark);
    List<SplitGroup> groups =
        hints.choosesPartitions()
            ? packing.pack(
                files.stream().filter(file -> sidecars.mayMatch(file.version())).toList())
            : packing.pack(files);
    // A partition that the sidecar leaves empty keeps its place, as the others keep their numbers.
    return groups.stream()
        .map(
            group ->
                new SplitGroup(
                    group.splits().stream()
                        .filter(split -> sidecars.mayMatch(split.version()))
                        .map(split -> planned(sidecars, split))
                        .filter(Objects::nonNull)
                        .toList(),
                    group.hosts()))
        .filter(group -> !(hints.choosesPartitions() && group.splits().isEmpty()))
        .toArray(InputPartition[]::new);
  }

  private synchronized @Nullable FileSplit planned(SidecarPlanner.Plan sidecars, FileSplit split) {
    if (sidecars.mayMatch(split.version(), split.range())) {
      return sidecars.inform(split);
    }
    rowGroupsInDroppedSplits += sidecars.rowGroupsPruned(split.version(), split.range());
    return null;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PqStreamScan that
        && readSchema.equals(that.readSchema)
        && hints.equals(that.hints)
        && table.options().equals(that.table.options())
        && table.listing().partitionSchema().equals(that.table.listing().partitionSchema())
        && Set.copyOf(filters).equals(Set.copyOf(that.filters))
        && files.equals(that.files);
  }

  @Override
  public int hashCode() {
    return Objects.hash(readSchema.length(), files.size(), files.isEmpty() ? "" : files.get(0));
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}
}
