package io.pqstream.spark.shim;

import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.DataType;

/** The geometry and geography types, which Spark reads from Parquet since 4.2. */
public final class GeospatialTypes {
  private GeospatialTypes() {}

  /** Tells whether a type is one of those. */
  public static boolean isGeospatial(DataType type) {
    String name = type.getClass().getSimpleName();
    return name.equals("GeometryType") || name.equals("GeographyType");
  }

  /** Returns what checks a file's WKB, and gives the bytes that Spark's vectors hold for it. */
  public static UnaryOperator<byte[]> fromWkb(DataType shape) {
    String name = shape.typeName().startsWith("geometry") ? "stGeomFromWKB" : "stGeogFromWKB";
    Method parse = Spark4.method("sql.catalyst.util.STUtils", name, byte[].class, int.class);
    Integer srid = ByName.call(shape, "srid");
    return wkb -> ByName.call(Spark4.call(parse, wkb, srid), "getBytes");
  }
}
