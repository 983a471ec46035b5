package io.pqstream.spark.vector;

import java.util.List;
import java.util.function.IntSupplier;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** A struct, array or map that has the shape of a stored one, and parts derived from its parts. */
final class OverlayVector extends ObjectVector {
  private final ColumnVector stored;
  private final List<DerivedTypes.Derivation> parts;

  /** Takes a derivation for each field, for the element, or for the key and the value. */
  OverlayVector(
      DataType type, ColumnVector stored, IntSupplier length, List<DerivedTypes.Derivation> parts) {
    super(type, length);
    this.stored = stored;
    this.parts = parts;
  }

  @Override
  public boolean isNullAt(int row) {
    return stored.isNullAt(row);
  }

  @Override
  ColumnVector newChild(int ordinal) {
    return parts.get(ordinal).apply(stored.getChild(ordinal), length);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    if (isNullAt(row)) {
      return null;
    }
    ArrayData array = stored.getArray(row);
    DataType element = ((ArrayType) stored.dataType()).elementType();
    return new ColumnarArray(derive(0, array, element), 0, array.numElements());
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    if (isNullAt(row)) {
      return null;
    }
    ColumnarMap map = stored.getMap(row);
    MapType storedType = (MapType) stored.dataType();
    return new ColumnarMap(
        derive(0, map.keyArray(), storedType.keyType()),
        derive(1, map.valueArray(), storedType.valueType()),
        0,
        map.numElements());
  }

  private ColumnVector derive(int part, ArrayData values, DataType storedType) {
    return parts.get(part).apply(ComputedVector.elements(values, storedType), values::numElements);
  }
}
