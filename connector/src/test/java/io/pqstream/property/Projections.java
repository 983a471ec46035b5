package io.pqstream.property;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Draws what a user might ask of a file: fields left out, reordered and missing, at any depth.
 *
 * @param widens also ask for wider types and collations, which Spark reads from version 4
 */
record Projections(Draw draw, boolean widens) {
  StructType of(StructType file) {
    List<StructField> fields = new ArrayList<>();
    for (StructField field : file.fields()) {
      if (fields.isEmpty() || !draw.oneIn(4)) {
        fields.add(DataTypes.createStructField(field.name(), vary(field.dataType()), true));
      }
    }
    if (draw.oneIn(5)) {
      fields.add(DataTypes.createStructField("missing", DataTypes.IntegerType, true));
    }
    Collections.shuffle(fields, draw);
    return DataTypes.createStructType(fields);
  }

  private DataType vary(DataType type) {
    if (type instanceof StructType struct) {
      return of(struct);
    }
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(vary(array.elementType()));
    }
    if (type instanceof MapType map) {
      return DataTypes.createMapType(map.keyType(), vary(map.valueType()));
    }
    return widens && draw.nextBoolean() ? widen(type) : type;
  }

  private DataType widen(DataType type) {
    if (type instanceof DecimalType decimal) {
      boolean mayBeUnsignedLong = decimal.precision() == 20;
      return mayBeUnsignedLong || decimal.precision() > 34
          ? type
          : DataTypes.createDecimalType(decimal.precision() + 4, decimal.scale() + draw.nextInt(3));
    }
    return switch (type.typeName()) {
      case "integer" -> draw.oneOf(DataTypes.LongType, DataTypes.DoubleType);
      case "float" -> DataTypes.DoubleType;
      case "string" -> DataType.fromDDL("string collate utf8_lcase");
      case "date" -> DataTypes.TimestampNTZType;
      default -> type;
    };
  }
}
