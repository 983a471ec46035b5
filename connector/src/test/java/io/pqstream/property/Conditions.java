package io.pqstream.property;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualNullSafe;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.IsNotNull;
import org.apache.spark.sql.sources.IsNull;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Not;
import org.apache.spark.sql.sources.Or;
import org.apache.spark.sql.sources.StringContains;
import org.apache.spark.sql.sources.StringEndsWith;
import org.apache.spark.sql.sources.StringStartsWith;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Draws conditions on a table's fields, with literals from its rows so that some rows match. */
final class Conditions {
  /** One condition, as a query states it and as a source receives it. */
  record Condition(Column column, Filter filter) {}

  private record Field(String name, DataType type, Function<InternalRow, Object> value) {}

  private final Draw draw;
  private final List<InternalRow> rows;
  private final List<Field> fields = new ArrayList<>();

  Conditions(Draw draw, StructType schema, List<InternalRow> rows) {
    this.draw = draw;
    this.rows = rows;
    addFields("", schema, row -> row);
  }

  Condition next() {
    return combination(draw.nextInt(3));
  }

  private void addFields(String prefix, StructType struct, Function<InternalRow, Object> parent) {
    for (int i = 0; i < struct.size(); i++) {
      int index = i;
      DataType type = struct.fields()[i].dataType();
      String name = prefix + "`" + struct.fields()[i].name() + "`";
      Function<InternalRow, Object> value =
          parent.andThen(row -> row == null ? null : RowText.value((InternalRow) row, index, type));
      if (type instanceof StructType nested) {
        addFields(name + ".", nested, value);
      }
      boolean flat =
          !(type instanceof StructType || type instanceof ArrayType || type instanceof MapType);
      if (flat || fields.isEmpty() || draw.oneIn(4)) {
        fields.add(new Field(name, type, flat ? value : row -> null));
      }
    }
  }

  private Condition combination(int depth) {
    if (depth == 0) {
      return test(draw.from(fields));
    }
    Condition left = combination(depth - 1);
    if (draw.oneIn(4)) {
      return new Condition(not(left.column), new Not(left.filter));
    }
    Condition right = combination(draw.nextInt(depth));
    return draw.nextBoolean()
        ? new Condition(left.column.and(right.column), new And(left.filter, right.filter))
        : new Condition(left.column.or(right.column), new Or(left.filter, right.filter));
  }

  private Condition test(Field field) {
    String name = field.name;
    Column column = col(name);
    Object value = literal(field);
    if (value == null || draw.oneIn(10)) {
      return draw.nextBoolean()
          ? new Condition(column.isNull(), new IsNull(name))
          : new Condition(column.isNotNull(), new IsNotNull(name));
    }
    if (value instanceof String text && draw.nextBoolean()) {
      return substring(name, text);
    }
    Column literal = lit(value).cast(field.type);
    return switch (draw.nextInt(8)) {
      case 0 -> new Condition(column.lt(literal), new LessThan(name, value));
      case 1 -> new Condition(column.leq(literal), new LessThanOrEqual(name, value));
      case 2 -> new Condition(column.gt(literal), new GreaterThan(name, value));
      case 3 -> new Condition(column.geq(literal), new GreaterThanOrEqual(name, value));
      case 4 -> new Condition(column.eqNullSafe(literal), new EqualNullSafe(name, value));
      case 5 -> {
        Object[] values = Stream.generate(() -> literal(field)).limit(draw.oneOf(2, 15)).toArray();
        Object[] literals = Arrays.stream(values).map(each -> lit(each).cast(field.type)).toArray();
        yield new Condition(column.isin(literals), new In(name, values));
      }
      default -> new Condition(column.equalTo(literal), new EqualTo(name, value));
    };
  }

  private Condition substring(String name, String text) {
    int cut = text.offsetByCodePoints(0, draw.nextInt(text.codePointCount(0, text.length()) + 1));
    String head = text.substring(0, cut);
    String tail = text.substring(cut);
    return draw.oneOf(
        new Condition(col(name).startsWith(head), new StringStartsWith(name, head)),
        new Condition(col(name).endsWith(tail), new StringEndsWith(name, tail)),
        new Condition(col(name).contains(tail), new StringContains(name, tail)));
  }

  /** Returns a value from some row, or one beside it, as Spark would put it in a filter. */
  private Object literal(Field field) {
    Object value = null;
    for (int tries = 0; tries < 20 && value == null && !rows.isEmpty(); tries++) {
      value = field.value.apply(draw.from(rows));
    }
    return CatalystTypeConverters.convertToScala(draw.oneIn(4) ? nudge(value) : value, field.type);
  }

  private Object nudge(Object value) {
    if (value instanceof Integer number) {
      return number ^ 1;
    }
    if (value instanceof Long number) {
      return number ^ 1;
    }
    if (value instanceof Double number) {
      return draw.oneOf(-number, Math.nextUp(number), Double.NaN);
    }
    return value instanceof Float number
        ? draw.oneOf(-number, Math.nextUp(number), Float.NaN)
        : value;
  }
}
