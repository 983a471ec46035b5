package io.pqstream.spark.vector;

import io.pqstream.read.vector.NestedVector;
import io.pqstream.spark.types.TypeTrees;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/**
 * Structs, arrays and maps, and the types that Spark holds as several children, such as variants.
 */
final class NestedView extends VectorView {
  private final NestedVector source;
  private final ColumnVector[] parts;

  NestedView(DataType type, NestedVector source) {
    super(type, source);
    this.source = source;
    List<DataType> types = TypeTrees.children(dataType());
    this.parts = new ColumnVector[source.children().size()];
    // Only Spark's own accessors read the parts of other types, and they do not ask for a type.
    Arrays.setAll(
        parts,
        i -> of(types.isEmpty() ? DataTypes.NullType : types.get(i), source.children().get(i)));
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    int[] offsets = source.offsets();
    return isNullAt(row)
        ? null
        : new ColumnarArray(parts[0], offsets[row], offsets[row + 1] - offsets[row]);
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    int[] offsets = source.offsets();
    return isNullAt(row)
        ? null
        : new ColumnarMap(parts[0], parts[1], offsets[row], offsets[row + 1] - offsets[row]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return parts[ordinal];
  }
}
