package io.pqstream.read.vector;

import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** Arrays, whose one child holds the elements, and maps, whose two hold the keys and the values. */
public final class CollectionVector extends FieldVector {
  private final ColumnVector first;
  private final ColumnVector last;
  private int[] offsets = {};

  public CollectionVector(DataType type, List<? extends ColumnVector> children) {
    super(type);
    this.first = children.get(0);
    this.last = children.get(children.size() - 1);
  }

  /** Shows for each row the children's rows from {@code offsets[row]} up to the next offset. */
  public void show(int[] offsets) {
    this.offsets = offsets;
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(first, offsets[row], offsets[row + 1] - offsets[row]);
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(first, last, offsets[row], offsets[row + 1] - offsets[row]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return ordinal == 0 ? first : last;
  }
}
