package io.pqstream.spark.vector;

import io.pqstream.spark.shim.GeospatialTypes;
import io.pqstream.spark.shim.VariantExtractor;
import io.pqstream.spark.types.TypeMapping;
import io.pqstream.spark.types.TypeTrees;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Serves the types whose values only Spark's code can derive from what a file stores.
 *
 * <ul>
 *   <li>Spark 4's optimizer replaces a variant with a <em>struct of extractions</em>, in which each
 *       field is one {@code variant_get} of the query.
 *   <li>A <em>geometry</em> or geography is stored as WKB.
 * </ul>
 *
 * <p>A value is derived when Spark asks for it, so that one row's are held at a time.
 */
public final class DerivedTypes {
  /** Turns the first {@code length} rows of a stored vector into those of the required type. */
  @FunctionalInterface
  public interface Derivation {
    ColumnVector apply(ColumnVector stored, int length);
  }

  private DerivedTypes() {}

  /** Returns what to read from a file in order to serve {@code required}. */
  public static StructType stored(StructType required) {
    StructField[] fields = required.fields().clone();
    for (int i = 0; i < fields.length; i++) {
      if (isDerived(fields[i].dataType())) {
        fields[i] = TypeTrees.withType(fields[i], storedType(fields[i].dataType()));
      }
    }
    return new StructType(fields);
  }

  private static DataType storedType(DataType type) {
    if (type instanceof StructType struct) {
      return isExtractions(struct) ? TypeMapping.named("variant") : stored(struct);
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(storedType(array.elementType()), true);
    }
    if (type instanceof MapType map) {
      return new MapType(storedType(map.keyType()), storedType(map.valueType()), true);
    }
    return GeospatialTypes.isShape(type) ? DataTypes.BinaryType : type;
  }

  /** Returns what turns one batch of a stored column into the required one. */
  public static Derivation derivation(DataType required) {
    if (!isDerived(required)) {
      return (stored, length) -> stored;
    }
    if (required instanceof StructType struct) {
      return isExtractions(struct) ? extractions(struct) : fields(struct);
    }
    if (required instanceof ArrayType array) {
      Derivation elements = derivation(array.elementType());
      return (stored, length) -> new OverlayVector(array, stored, length, List.of(elements));
    }
    if (required instanceof MapType map) {
      var entries = List.of(derivation(map.keyType()), derivation(map.valueType()));
      return (stored, length) -> new OverlayVector(map, stored, length, entries);
    }
    UnaryOperator<byte[]> fromWkb = GeospatialTypes.fromWkb(required);
    return (wkb, length) ->
        new ComputedVector(
            required, length, wkb::isNullAt, row -> fromWkb.apply(wkb.getBinary(row)));
  }

  private static Derivation extractions(StructType struct) {
    VariantExtractor extractor = new VariantExtractor(struct);
    return (variants, length) -> {
      ColumnVector values = variants.getChild(0);
      ColumnVector metadata = variants.getChild(1);
      return new ComputedVector(
          struct,
          length,
          variants::isNullAt,
          row -> extractor.extract(values.getBinary(row), metadata.getBinary(row)));
    };
  }

  private static Derivation fields(StructType struct) {
    var fields = Arrays.stream(struct.fields()).map(f -> derivation(f.dataType())).toList();
    return (stored, length) -> new OverlayVector(struct, stored, length, fields);
  }

  private static boolean isDerived(DataType type) {
    if (type instanceof StructType struct) {
      return isExtractions(struct)
          || Arrays.stream(struct.fields()).anyMatch(field -> isDerived(field.dataType()));
    }
    if (type instanceof MapType map) {
      return isDerived(map.keyType()) || isDerived(map.valueType());
    }
    return type instanceof ArrayType array
        ? isDerived(array.elementType())
        : GeospatialTypes.isShape(type);
  }

  private static boolean isExtractions(StructType struct) {
    return struct.fields().length > 0
        && Arrays.stream(struct.fields())
            .allMatch(field -> field.metadata().contains("__VARIANT_METADATA_KEY"));
  }
}
