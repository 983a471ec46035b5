package io.pqstream.iceberg.read;

import io.pqstream.format.Annotation;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.read.bind.Field;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The ways of storing each of Iceberg's types on which its reader and pqstream's agree. pqstream
 * converts more, such as nanoseconds or another scale, where Iceberg takes the bits as they are.
 */
final class StoredTypes {
  private StoredTypes() {}

  /** Throws {@link UnsupportedFileException} unless every field is stored in such a way. */
  static void require(List<NestedField> requested, List<Field> bound) {
    for (int i = 0; i < bound.size(); i++) {
      require(requested.get(i).type(), bound.get(i));
    }
  }

  private static void require(Type type, Field field) {
    if (field instanceof Field.Primitive leaf && !isKnown(type, leaf.node())) {
      throw unknown(leaf.node(), type);
    } else if (field instanceof Field.AllNull nulls) {
      throw unknown(nulls.levels().node(), type);
    } else if (field instanceof Field.Collection collection) {
      require(type.asNestedType().fields(), collection.children());
    } else if (field instanceof Field.Struct struct && !type.isVariantType()) {
      if (struct.node().isLeaf()) {
        throw unknown(struct.node(), type);
      }
      require(type.asStructType().fields(), struct.children());
    }
  }

  private static boolean isKnown(Type type, SchemaNode leaf) {
    Annotation stored = leaf.annotation();
    return switch (type.typeId()) {
      case BOOLEAN, BINARY, FIXED -> true;
      case INTEGER -> fits(stored, Integer.SIZE);
      case LONG -> fits(stored, Long.SIZE);
      case FLOAT, DOUBLE -> leaf.type() == PhysicalType.FLOAT || leaf.type() == PhysicalType.DOUBLE;
      case DATE -> stored == Annotation.Simple.DATE;
      case TIMESTAMP ->
          leaf.type() == PhysicalType.INT96
              || (stored instanceof Annotation.Timestamp time
                  && time.unit() != TimeUnit.NANOSECONDS);
      case STRING -> stored != Annotation.Simple.UUID;
      case UUID -> stored == Annotation.Simple.UUID;
      case DECIMAL ->
          stored instanceof Annotation.Decimal decimal
              && decimal.scale() == ((Types.DecimalType) type).scale();
      default -> false;
    };
  }

  private static boolean fits(Annotation stored, int signedBits) {
    return stored == Annotation.Simple.NONE
        || (stored instanceof Annotation.Int integer
            && (integer.signed() || integer.bitWidth() < signedBits));
  }

  private static UnsupportedFileException unknown(SchemaNode leaf, Type type) {
    return unknown(leaf.toString(), leaf.type() + " (" + leaf.annotation() + ")", type.toString());
  }

  static UnsupportedFileException unknown(String column, String stored, String requested) {
    return new UnsupportedFileException(
        "its column " + column + " is " + stored + " and is read as " + requested);
  }
}
