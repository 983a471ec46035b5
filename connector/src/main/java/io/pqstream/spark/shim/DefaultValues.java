package io.pqstream.spark.shim;

import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Evaluates the SQL that a table keeps for a column which was added after files were written. */
public final class DefaultValues {
  private DefaultValues() {}

  /** Returns the value, in Catalyst's form, that the field has in files which lack it. */
  public static @Nullable Object of(StructField field) {
    StructType alone = new StructType(new StructField[] {field});
    SparkInternal.DEFAULT_VALUES.require();
    return ResolveDefaultColumns.getExistenceDefaultValues(alone)[0];
  }
}
