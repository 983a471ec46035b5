package io.pqstream.write;

import io.pqstream.format.Schema;
import java.io.Serializable;
import java.util.List;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;
import org.apache.spark.sql.types.StructType;

/**
 * Everything about the files of one write that does not depend on their rows.
 *
 * @param elements the schema that Spark's own writer gives {@code sparkSchema}, as a footer lists
 *     it
 * @param keyValues the footer's key-value metadata
 * @param columns the options of each leaf, in the file's order
 */
public record FileLayout(
    StructType sparkSchema,
    List<SchemaElement> elements,
    List<KeyValue> keyValues,
    WriteOptions options,
    List<ColumnOptions> columns)
    implements Serializable {

  /** Builds the tree of fields. */
  public Field fields() {
    return Field.root(sparkSchema, Schema.of(elements).root());
  }
}
