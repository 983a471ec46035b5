package io.pqstream.spark.v2;

import io.pqstream.io.FileVersion;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.sidecar.SidecarPlanner;
import io.pqstream.spark.sidecar.Sidecars;
import io.pqstream.spark.task.FileSplit;
import io.pqstream.spark.task.OutputLayout;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.task.ScanMetric;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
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
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A read of some columns of some files. Scans that yield the same rows are equal, which is what
 * lets Spark reuse exchanges and subqueries. Spark builds scans just to ask their size, so a scan
 * does no I/O until its partitions are planned.
 */
public final class PqStreamScan
    implements Scan, SupportsReportStatistics, SupportsRuntimeFiltering {
  /** What Spark adds to the size of the fields when it estimates a row. */
  private static final int ROW_OVERHEAD = 8;

  private final SparkSession spark;
  private final PqStreamTable table;
  private final PqStreamOptions options;
  private final StructType readSchema;
  private final List<Filter> filters;
  private final List<DataFile> files;

  /**
   * Spark calls {@link #filter} and then at once {@link #toBatch}. Several plan nodes may share one
   * scan, each with filters of its own, so the filters must reach that batch and no other.
   */
  private static final ThreadLocal<@Nullable RuntimeFilters> FOR_NEXT_BATCH = new ThreadLocal<>();

  private @Nullable ReadSpec spec;
  private SidecarPlanner.@Nullable Plan pruning;
  private long rowGroupsInDroppedSplits;

  /** Takes the files that static partition pruning has left. */
  public PqStreamScan(
      SparkSession spark,
      PqStreamTable table,
      StructType readSchema,
      List<Filter> filters,
      List<DataFile> files) {
    this.spark = spark;
    this.table = table;
    this.options = PqStreamOptions.of(spark, table.options());
    this.readSchema = readSchema;
    this.filters = options.filterPushdown() ? filters : List.of();
    this.files = PartitionFilter.applyToStatus(filters, table.listing().schema(), files);
  }

  /** Returns the folders and files that the user named. */
  public List<Path> roots() {
    return table.listing().roots();
  }

  /** Tells whether a file that is read is the qualified {@code path}, or lies below it. */
  public boolean readsUnder(Path path) {
    String prefix = path.isRoot() ? path.toString() : path + "/";
    return files.stream().anyMatch(file -> (file.version().path() + "/").startsWith(prefix));
  }

  @Override
  public StructType readSchema() {
    return readSchema;
  }

  @Override
  public String description() {
    return "PqStreamScan Files: "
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
        Arrays.stream(readSchema.fields()).anyMatch(field -> isNested(field.dataType()));
    return isOn("spark.sql.parquet.enableVectorizedReader")
            && (!nested || isOn("spark.sql.parquet.enableNestedColumnVectorizedReader"))
        ? ColumnarSupportMode.SUPPORTED
        : ColumnarSupportMode.UNSUPPORTED;
  }

  private static boolean isNested(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }

  private boolean isOn(String setting) {
    return Boolean.parseBoolean(spark.conf().get(setting, "true").strip());
  }

  /** Estimates as Spark does for {@code parquet}: the files' size, scaled to the columns read. */
  @Override
  public Statistics estimateStatistics() {
    double bytes = files.stream().mapToLong(file -> file.version().length()).sum();
    bytes *= Double.parseDouble(spark.conf().get("spark.sql.sources.fileCompressionFactor", "1"));
    bytes *= ROW_OVERHEAD + readSchema.defaultSize();
    bytes /= ROW_OVERHEAD + table.listing().schema().defaultSize();
    return new Estimate(OptionalLong.of(Math.max(1, (long) bytes)), OptionalLong.empty());
  }

  @Override
  public NamedReference[] filterAttributes() {
    List<String> read = List.of(readSchema.fieldNames());
    return Arrays.stream(table.listing().partitionSchema().fieldNames())
        .filter(read::contains)
        .map(name -> Expressions.column(ColumnNames.quote(name)))
        .toArray(NamedReference[]::new);
  }

  @Override
  public void filter(Filter[] runtimeFilters) {
    FOR_NEXT_BATCH.set(new RuntimeFilters(this, List.of(runtimeFilters)));
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public Batch toBatch() {
    RuntimeFilters pending = FOR_NEXT_BATCH.get();
    FOR_NEXT_BATCH.remove();
    return new FileBatch(
        this, pending != null && pending.scan() == this ? pending.filters() : List.of());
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
      OutputLayout layout = OutputLayout.of(readSchema, table.listing());
      spec = ReadSpec.of(spark, table.options(), hadoop, layout, filters);
    }
    return spec;
  }

  private synchronized InputPartition[] plan(List<Filter> runtimeFilters) {
    if (pruning == null) {
      List<FileVersion> versions = files.stream().map(DataFile::version).toList();
      pruning = Sidecars.prune(spec(), table.listing().roots(), versions);
    }
    SidecarPlanner.Plan sidecars = pruning;
    List<DataFile> wanted =
        PartitionFilter.apply(runtimeFilters, table.listing().partitionSchema(), files).stream()
            .filter(file -> sidecars.mayMatch(file.version()))
            .toList();
    rowGroupsInDroppedSplits = 0;
    return SplitPacking.of(spark)
        .pack(wanted, split -> keeps(sidecars, split))
        .toArray(InputPartition[]::new);
  }

  private synchronized boolean keeps(SidecarPlanner.Plan sidecars, FileSplit split) {
    if (sidecars.mayMatch(split.version(), split.range())) {
      return true;
    }
    rowGroupsInDroppedSplits += sidecars.rowGroupsPruned(split.version(), split.range());
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PqStreamScan that
        && readSchema.equals(that.readSchema)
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

  private record RuntimeFilters(PqStreamScan scan, List<Filter> filters) {}

  private record FileBatch(PqStreamScan scan, List<Filter> runtimeFilters) implements Batch {
    @Override
    public InputPartition[] planInputPartitions() {
      return scan.plan(runtimeFilters);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new ReaderFactory(
          scan.spec(), scan.columnarSupportMode() == ColumnarSupportMode.SUPPORTED);
    }
  }
}
