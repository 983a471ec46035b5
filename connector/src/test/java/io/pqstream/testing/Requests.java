package io.pqstream.testing;

import io.pqstream.read.FileScan;
import io.pqstream.read.ScanRequest;
import io.pqstream.spark.filter.SourceFilters;
import io.pqstream.spark.types.ReaderTypes;
import io.pqstream.spark.vector.VectorView;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** States a scan in Spark's terms, which are shorter to write. */
public final class Requests {
  private Requests() {}

  public static ScanRequest of(StructType schema, List<Filter> filters) {
    return ScanRequest.of(ReaderTypes.columns(schema))
        .withCondition(SourceFilters.toCondition(filters, schema));
  }

  /** Returns Spark's views of a scan's columns, which serve every batch. */
  public static ColumnVector[] views(FileScan scan, StructType schema) {
    return IntStream.range(0, schema.size())
        .mapToObj(i -> VectorView.of(schema.apply(i).dataType(), scan.column(i)))
        .toArray(ColumnVector[]::new);
  }
}
