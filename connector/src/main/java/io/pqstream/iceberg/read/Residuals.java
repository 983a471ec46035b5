package io.pqstream.iceberg.read;

import io.pqstream.read.filter.Condition;
import io.pqstream.spark.filter.NamedField;
import io.pqstream.spark.filter.SourceFilters;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionVisitors;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.spark.sql.sources.AlwaysTrue;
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
import org.apache.spark.sql.sources.StringStartsWith;

/**
 * Turns the filter that Iceberg leaves for a file back into Spark's, since Spark's meaning of NaN
 * and of zero decides which rows are wanted.
 *
 * <p>A negated test keeps nulls: Iceberg has the same expression for {@code a != 1} and for {@code
 * NOT a <=> 1}.
 */
final class Residuals extends ExpressionVisitors.ExpressionVisitor<Filter> {
  private static final Filter ANYTHING = new AlwaysTrue();

  private final Schema projection;
  private final boolean caseSensitive;
  private final Map<Integer, String> names;

  private Residuals(Schema projection, boolean caseSensitive) {
    this.projection = projection;
    this.caseSensitive = caseSensitive;
    this.names = TypeUtil.indexQuotedNameById(projection.asStruct(), NamedField::quote);
  }

  static Condition toCondition(FileRequest request) {
    Expression residual = request.filter();
    if (residual == null || residual.op() == Expression.Operation.TRUE) {
      return Condition.ANYTHING;
    }
    Filter filter =
        ExpressionVisitors.visit(
            Expressions.rewriteNot(residual),
            new Residuals(request.projection(), request.caseSensitive()));
    return SourceFilters.toCondition(
        List.of(filter), SparkSchemaUtil.convert(request.projection()));
  }

  @Override
  public Filter alwaysTrue() {
    return ANYTHING;
  }

  @Override
  public Filter alwaysFalse() {
    return ANYTHING;
  }

  @Override
  public Filter not(Filter result) {
    return ANYTHING;
  }

  @Override
  public Filter and(Filter left, Filter right) {
    return new And(left, right);
  }

  @Override
  public Filter or(Filter left, Filter right) {
    return new Or(left, right);
  }

  @Override
  public <T> Filter predicate(UnboundPredicate<T> test) {
    try {
      return ExpressionVisitors.visit(test.bind(projection.asStruct(), caseSensitive), this);
    } catch (ValidationException e) {
      // A filter may name a column that is not projected, and then proves nothing here.
      return ANYTHING;
    }
  }

  @Override
  public <T> Filter predicate(BoundPredicate<T> test) {
    // A stored null of row lineage stands for an inherited value, and UUIDs have another order.
    if (!(test.term() instanceof BoundReference<T> column)
        || MetadataColumns.metadataFieldIds().contains(column.fieldId())
        || RowLineage.isLineage(column.field())
        || column.type().typeId() == Type.TypeID.UUID) {
      return ANYTHING;
    }
    String name = names.get(column.fieldId());
    if (name == null) {
      return ANYTHING;
    }
    return switch (test.op()) {
      case IS_NULL -> new IsNull(name);
      case NOT_NULL -> new IsNotNull(name);
      case IS_NAN -> new EqualTo(name, Double.NaN);
      case NOT_NAN -> new Not(new EqualNullSafe(name, Double.NaN));
      case LT -> new LessThan(name, literal(test));
      case LT_EQ -> new LessThanOrEqual(name, literal(test));
      case GT -> new GreaterThan(name, literal(test));
      case GT_EQ -> new GreaterThanOrEqual(name, literal(test));
      case EQ -> new EqualTo(name, literal(test));
      case NOT_EQ -> nullOrNot(name, new In(name, new Object[] {literal(test)}));
      case IN -> new In(name, literals(test));
      case NOT_IN -> nullOrNot(name, new In(name, literals(test)));
      case STARTS_WITH -> new StringStartsWith(name, literal(test).toString());
      case NOT_STARTS_WITH -> nullOrNot(name, new StringStartsWith(name, literal(test).toString()));
      default -> ANYTHING;
    };
  }

  private static Filter nullOrNot(String name, Filter test) {
    return new Or(new IsNull(name), new Not(test));
  }

  private static Object literal(BoundPredicate<?> test) {
    return toJava(test.term().type(), test.asLiteralPredicate().literal().value());
  }

  private static Object[] literals(BoundPredicate<?> test) {
    return test.asSetPredicate().literalSet().stream()
        .map(value -> toJava(test.term().type(), value))
        .toArray();
  }

  private static Object toJava(Type type, Object value) {
    return switch (type.typeId()) {
      case STRING -> value.toString();
      case BINARY, FIXED -> ByteBuffers.toByteArray((ByteBuffer) value);
      case DATE -> DateTimeUtil.dateFromDays((Integer) value);
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DateTimeUtil.timestamptzFromMicros((Long) value).toInstant()
              : DateTimeUtil.timestampFromMicros((Long) value);
      default -> value;
    };
  }
}
