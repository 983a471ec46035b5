package io.pqstream.spark.vector;

import io.pqstream.spark.shim.GeospatialTypes;
import io.pqstream.spark.shim.VariantExtractor;
import io.pqstream.spark.types.TypeMapping;
import io.pqstream.spark.types.TypeTrees;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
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
    ColumnVector apply(ColumnVector stored, IntSupplier length);
  }

  private DerivedTypes() {}

  /** Returns what to read from a file in order to serve {@code required}. */
  public static DataType stored(DataType required) {
    return TypeTrees.rewriteTypes(
        required,
        type ->
            isExtractions(type)
                ? TypeMapping.named("variant")
                : GeospatialTypes.isGeospatial(type) ? DataTypes.BinaryType : type);
  }

  /** Returns what turns one batch of a stored column into the required one. */
  public static Derivation derivation(DataType required) {
    if (!TypeTrees.anyMatch(
        required, type -> isExtractions(type) || GeospatialTypes.isGeospatial(type))) {
      return (stored, length) -> stored;
    }
    if (isExtractions(required)) {
      return extractions((StructType) required);
    }
    if (!GeospatialTypes.isGeospatial(required)) {
      var parts =
          TypeTrees.children(TypeTrees.stored(required)).stream()
              .map(DerivedTypes::derivation)
              .toList();
      return (stored, length) -> new OverlayVector(required, stored, length, parts);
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

  /** Tells whether a type is a struct of extractions, whose fields no file stores. */
  public static boolean isExtractions(DataType type) {
    return type instanceof StructType struct
        && struct.fields().length > 0
        && Arrays.stream(struct.fields())
            .allMatch(field -> field.metadata().contains("__VARIANT_METADATA_KEY"));
  }
}
