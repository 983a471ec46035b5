package io.pqstream.spark.write;

import java.util.Arrays;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The keys by which a field's metadata chooses its compression. */
public final class CodecMetadata {
  static final String CODEC = "pqstream.compression";
  static final String LEVEL = "pqstream.compressionLevel";

  private CodecMetadata() {}

  /** Returns the schema without these keys, at any depth. */
  public static StructType removeFrom(StructType schema) {
    return new StructType(
        Arrays.stream(schema.fields()).map(CodecMetadata::removeFrom).toArray(StructField[]::new));
  }

  private static StructField removeFrom(StructField field) {
    MetadataBuilder metadata =
        new MetadataBuilder().withMetadata(field.metadata()).remove(CODEC).remove(LEVEL);
    return new StructField(
        field.name(), removeWithin(field.dataType()), field.nullable(), metadata.build());
  }

  private static DataType removeWithin(DataType type) {
    if (type instanceof StructType struct) {
      return removeFrom(struct);
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(removeWithin(array.elementType()), array.containsNull());
    }
    if (type instanceof MapType map) {
      return new MapType(
          removeWithin(map.keyType()), removeWithin(map.valueType()), map.valueContainsNull());
    }
    return type;
  }
}
