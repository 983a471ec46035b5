package io.pqstream.spark.write;

import static org.apache.spark.sql.types.DataTypes.createArrayType;
import static org.apache.spark.sql.types.DataTypes.createMapType;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table of random types and values. It starts with {@code id}, the row's number, and {@link
 * #FLAT_COLUMNS} columns that filters can reach. Their values drift from row to row, so that pages
 * and row groups differ in their bounds.
 */
final class RandomTable {
  static final int FLAT_COLUMNS = 4;

  private static final List<DataType> ATOMIC =
      Stream.of(
              "boolean",
              "tinyint",
              "smallint",
              "int",
              "bigint",
              "float",
              "double",
              "string",
              "string",
              "binary",
              "date",
              "timestamp",
              "timestamp_ntz",
              "decimal(7,2)",
              "decimal(18,3)",
              "decimal(38,9)",
              "interval year to month",
              "interval day to second")
          .map(DataType::fromDDL)
          .toList();
  private static final double[] SPECIAL = {
    Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  private final Random random;
  private final int nullPercent;
  private final int spread;
  private final StructType schema;
  private final List<Row> rows = new ArrayList<>();

  RandomTable(Random random) {
    this.random = random;
    this.nullPercent = new int[] {0, 5, 50, 95}[random.nextInt(4)];
    this.spread = 1 << random.nextInt(10);
    StructType fields = new StructType().add("id", DataTypes.IntegerType, false);
    for (int i = 0; i < FLAT_COLUMNS + 3; i++) {
      fields = fields.add("c" + i, type(i < FLAT_COLUMNS ? 0 : 3), random.nextInt(4) > 0);
    }
    this.schema = fields;
    int drift = 1 + random.nextInt(40);
    for (int id = 0, count = 1 + random.nextInt(1000); id < count; id++) {
      Object[] values = fields(schema, (id - count / 2) / drift);
      values[0] = id;
      rows.add(RowFactory.create(values));
    }
  }

  StructType schema() {
    return schema;
  }

  List<Row> rows() {
    return rows;
  }

  private DataType type(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 1 -> createArrayType(type(depth - 1), random.nextBoolean());
      case 2 -> createMapType(DataTypes.StringType, type(depth - 1), random.nextBoolean());
      case 3, 4 ->
          new StructType()
              .add("a", type(depth - 1), random.nextBoolean())
              .add("b", type(depth - 1), random.nextBoolean());
      default -> ATOMIC.get(random.nextInt(ATOMIC.size()));
    };
  }

  private Object[] fields(StructType struct, int near) {
    List<Object> values = new ArrayList<>();
    for (StructField field : struct.fields()) {
      values.add(value(field.dataType(), field.nullable(), near));
    }
    return values.toArray();
  }

  private Object value(DataType type, boolean nullable, int near) {
    if (nullable && random.nextInt(100) < nullPercent) {
      return null;
    }
    if (type instanceof StructType struct) {
      return RowFactory.create(fields(struct, near));
    }
    if (type instanceof ArrayType array) {
      return Stream.generate(() -> value(array.elementType(), array.containsNull(), near))
          .limit(random.nextInt(4))
          .toArray();
    }
    if (type instanceof MapType map) {
      Map<String, Object> entries = new LinkedHashMap<>();
      for (int i = random.nextInt(3); i > 0; i--) {
        entries.put("k" + i, value(map.valueType(), map.valueContainsNull(), near));
      }
      return entries;
    }
    return atomic(type, near + random.nextInt(spread) - spread / 2);
  }

  /** Maps a small number onto much of a type's range. */
  private Object atomic(DataType type, int n) {
    if (type instanceof DecimalType decimal) {
      BigInteger step = BigInteger.TEN.pow(decimal.precision() - 3).subtract(BigInteger.ONE);
      return new BigDecimal(step.multiply(BigInteger.valueOf(n)), decimal.scale());
    }
    double real = random.nextInt(300) == 0 ? SPECIAL[random.nextInt(SPECIAL.length)] : n / 4.0;
    Instant instant = Instant.ofEpochSecond(n * 50_000_000L, Math.abs(n) * 1_001_000L);
    return switch (type.typeName()) {
      case "boolean" -> Boolean.valueOf(n > 0);
      case "byte" -> Byte.valueOf((byte) n);
      case "short" -> Short.valueOf((short) (n * 40));
      case "integer" -> Integer.valueOf(n * 2_500_001);
      case "long" -> Long.valueOf(n * 11_111_111_111_111_111L);
      case "float" -> Float.valueOf((float) real);
      case "double" -> Double.valueOf(real);
      case "string" -> n == 0 ? "" : (char) (0x400 + n) + "é😀".repeat(Math.abs(n) % 20) + n;
      case "binary" -> BigInteger.valueOf(n).pow(Math.abs(n) % 100).toByteArray();
      case "date" -> LocalDate.ofEpochDay(n * 800L);
      case "timestamp" -> instant;
      case "timestamp_ntz" -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      case "interval year to month" -> Period.ofMonths(n);
      default -> Duration.ofMillis(n * 1_234_567L);
    };
  }
}
