package io.pqstream.spark.types;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Rebuilds Spark's nested types, in time linear in their size. */
public final class TypeTrees {
  private TypeTrees() {}

  /** Returns a schema with other leaf types and, like every file source's, nullable throughout. */
  static StructType withLeaves(StructType struct, UnaryOperator<DataType> change) {
    StructField[] fields = struct.fields().clone();
    for (int i = 0; i < fields.length; i++) {
      fields[i] = withType(fields[i], rebuild(fields[i].dataType(), change));
    }
    return new StructType(fields);
  }

  /** Returns a nullable field of the same name and metadata. */
  public static StructField withType(StructField field, DataType type) {
    return new StructField(field.name(), type, true, field.metadata());
  }

  private static DataType rebuild(DataType type, UnaryOperator<DataType> change) {
    if (type instanceof StructType struct) {
      return withLeaves(struct, change);
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(rebuild(array.elementType(), change), true);
    }
    if (type instanceof MapType map) {
      return new MapType(rebuild(map.keyType(), change), rebuild(map.valueType(), change), true);
    }
    return change.apply(type);
  }
}
