package io.pqstream.read.bind;

import io.pqstream.format.SchemaNode;
import io.pqstream.read.convert.Conversion;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A requested field, matched with the part of a file that holds it. */
public sealed interface Field {
  /** Returns the Spark type, in which a user-defined type has given way to what it stores. */
  DataType type();

  /**
   * One column chunk in each row group.
   *
   * @param conversion null for a leaf that is read only for its levels
   */
  record Primitive(DataType type, SchemaNode node, @Nullable Conversion conversion)
      implements Field {}

  /**
   * Null in every row.
   *
   * @param missing true if the file lacks the field, and false if it has it with no values
   */
  record Absent(DataType type, boolean missing) implements Field {}

  /**
   * A struct, or a variant.
   *
   * @param guide the leaf below {@code node} whose levels tell where the struct is null
   */
  record Struct(DataType type, SchemaNode node, List<Field> children, Primitive guide)
      implements Field {}

  /**
   * An array, whose one child is the element, or a map, whose two are the key and the value.
   *
   * @param repeated the field of the file that occurs once for each element
   * @param guide the leaf at or below it whose levels tell where each collection starts
   */
  record Collection(DataType type, SchemaNode repeated, List<Field> children, Primitive guide)
      implements Field {}
}
