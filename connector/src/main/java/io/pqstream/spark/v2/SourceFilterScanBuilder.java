package io.pqstream.spark.v2;

import io.pqstream.prune.Value;
import io.pqstream.read.filter.Condition;
import io.pqstream.spark.filter.SourceFilters;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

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
    Condition condition = SourceFilters.toCondition(filters, listing.partitionSchema());
    List<DataFile> files =
        listing.files().stream()
            .filter(file -> Condition.mayHold(condition, member -> mayMeet(member, file)))
            .toList();
    return new PqStreamScan(spark, table, required, filters, List.of(), files);
  }

  /** Judges nulls, strings, and what Spark holds as an int or a long, such as dates. */
  private static boolean mayMeet(Condition.Member member, DataFile file) {
    Object value = file.partitionValues().get(member.column().get(0));
    if (value instanceof UTF8String text) {
      return member.values().contains(new Value.Bytes(text.getBytes()));
    }
    if (value instanceof Integer || value instanceof Long) {
      return member.values().contains(Value.of(((Number) value).longValue()));
    }
    return value == null ? member.nulls() : !member.values().isEmpty();
  }
}
