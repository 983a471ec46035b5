package io.pqstream.spark.v2;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;

/** Builds a scan with public API only. It uses every filter, and leaves each for Spark as well. */
final class SourceFilterScanBuilder
    implements SupportsPushDownFilters, SupportsPushDownRequiredColumns {
  private final SparkSession spark;
  private final PqStreamTable table;
  private StructType required;
  private List<Filter> filters = List.of();

  SourceFilterScanBuilder(SparkSession spark, PqStreamTable table) {
    this.spark = spark;
    this.table = table;
    this.required = table.listing().schema();
  }

  @Override
  public Filter[] pushFilters(Filter[] offered) {
    filters = List.of(offered);
    return offered;
  }

  @Override
  public Filter[] pushedFilters() {
    return filters.toArray(Filter[]::new);
  }

  @Override
  public void pruneColumns(StructType requiredSchema) {
    required = requiredSchema;
  }

  @Override
  public Scan build() {
    Listing listing = table.listing();
    List<DataFile> files =
        PartitionFilter.apply(filters, listing.partitionSchema(), listing.files());
    return new PqStreamScan(spark, table, required, filters, files);
  }
}
