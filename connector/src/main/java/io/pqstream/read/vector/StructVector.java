package io.pqstream.read.vector;

import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Structs, and variants as their value and metadata. A child has a row for each row of this. */
public final class StructVector extends FieldVector {
  private final ColumnVector[] children;

  public StructVector(DataType type, List<? extends ColumnVector> children) {
    super(type);
    this.children = children.toArray(new ColumnVector[0]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }
}
