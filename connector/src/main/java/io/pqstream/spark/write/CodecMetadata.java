package io.pqstream.spark.write;

import io.pqstream.spark.types.TypeTrees;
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
    return TypeTrees.rewriteFields(schema, CodecMetadata::removeFrom);
  }

  private static StructField removeFrom(StructField field) {
    MetadataBuilder metadata =
        new MetadataBuilder().withMetadata(field.metadata()).remove(CODEC).remove(LEVEL);
    return new StructField(field.name(), field.dataType(), field.nullable(), metadata.build());
  }
}
