package io.pqstream.write;

import io.pqstream.format.write.FileTemplate;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * Everything about the files of one write that does not depend on their rows.
 *
 * @param template the schema that stores {@code sparkSchema}, and the footer's key-value metadata
 * @param columns the options of each leaf, in the file's order
 */
public record FileLayout(
    StructType sparkSchema,
    FileTemplate template,
    WriteOptions options,
    List<ColumnOptions> columns)
    implements Serializable {

  /** Builds the tree of fields. */
  public Field fields() {
    return Field.root(sparkSchema, template.schema().root());
  }
}
