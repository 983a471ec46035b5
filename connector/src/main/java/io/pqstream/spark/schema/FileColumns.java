package io.pqstream.spark.schema;

import io.pqstream.format.Footer;
import io.pqstream.read.FieldMatching;
import io.pqstream.read.Projection;
import io.pqstream.read.TimeRules;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that Spark requires of one file. Most are the file's own; the others are default
 * values, row indexes, and {@link DerivedTypes}.
 */
public final class FileColumns {
  /** The column by which Spark asks a Parquet reader for {@code _metadata.row_index}. */
  public static final String ROW_INDEX = "_tmp_metadata_row_index";

  private final Projection projection;

  FileColumns(Footer footer, StructType required, FieldMatching matching, TimeRules rules) {
    projection = Projection.of(footer.schema(), DerivedTypes.stored(required), matching, rules);
  }

  /** Returns what to scan. Its columns have the ordinals of the required ones. */
  public Projection projection() {
    return projection;
  }
}
