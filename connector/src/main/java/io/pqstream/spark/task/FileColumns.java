package io.pqstream.spark.task;

import io.pqstream.format.Footer;
import io.pqstream.read.FileScan;
import io.pqstream.read.bind.Projection;
import io.pqstream.read.type.FieldMatching;
import io.pqstream.read.type.TimeRules;
import io.pqstream.spark.shim.DefaultValues;
import io.pqstream.spark.vector.ComputedVector;
import io.pqstream.spark.vector.DerivedTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * The columns that Spark requires of one file. Most are the file's own; the others are default
 * values, row indexes, and {@link DerivedTypes}.
 */
public final class FileColumns {
  /** The column by which Spark asks a Parquet reader for {@code _metadata.row_index}. */
  public static final String ROW_INDEX = "_tmp_metadata_row_index";

  private final Projection projection;
  private final List<Function<FileScan, ColumnVector>> columns = new ArrayList<>();

  FileColumns(Footer footer, StructType required, FieldMatching matching, TimeRules rules) {
    projection = Projection.of(footer, DerivedTypes.stored(required), matching, rules);
    for (StructField field : required.fields()) {
      columns.add(source(field, columns.size()));
    }
  }

  /** Returns what to scan. Its columns have the ordinals of the required ones. */
  public Projection projection() {
    return projection;
  }

  /** Returns a required column for the scan's current batch. Ask again after each batch. */
  public ColumnVector column(FileScan scan, int ordinal) {
    return columns.get(ordinal).apply(scan);
  }

  private Function<FileScan, ColumnVector> source(StructField field, int ordinal) {
    if (field.name().equals(ROW_INDEX)) {
      return FileScan::rowIndexes;
    }
    DerivedTypes.Derivation derive = DerivedTypes.derivation(field.dataType());
    if (projection.isMissing(ordinal) && field.metadata().contains("EXISTS_DEFAULT")) {
      StructField stored = projection.requested().fields()[ordinal];
      Object value = DefaultValues.of(stored);
      return scan ->
          derive.apply(
              ComputedVector.constant(stored.dataType(), scan.rowCount(), value), scan.rowCount());
    }
    return scan -> derive.apply(scan.column(ordinal), scan.rowCount());
  }
}
