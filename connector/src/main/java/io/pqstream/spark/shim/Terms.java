package io.pqstream.spark.shim;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering$;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.DataSourceUtils$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** Reads and makes Catalyst's expressions. */
public final class Terms {
  private static final Getter<Expression, Expression> OPERANDS =
      new Getter<>(Expression.class, "children");

  private Terms() {}

  /** Returns a list that the caller may change. */
  public static List<Expression> operands(Expression expression) {
    return OPERANDS.of(expression);
  }

  public static Expression withOperands(Expression expression, List<Expression> operands) {
    return ByName.call(expression, "withNewChildren", ScalaCollections.toScala(operands));
  }

  public static List<Attribute> references(Expression expression) {
    List<Attribute> all = new ArrayList<>();
    for (var each = expression.references().iterator(); each.hasNext(); ) {
      all.add(each.next());
    }
    return all;
  }

  /** Tells whether an expression has only Spark's own functions. A user's may count its calls. */
  public static boolean isBuiltIn(Expression expression) {
    return !expression.exists(
        part ->
            part instanceof UserDefinedExpression
                || (part instanceof NonSQLExpression
                    && !part.getClass().getSimpleName().endsWith("Invoke"))
                || !part.getClass().getName().startsWith("org.apache.spark.sql."));
  }

  /** Splits a condition at its ANDs. */
  public static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And both
        ? Stream.concat(conjuncts(both.left()), conjuncts(both.right()))
        : Stream.of(condition);
  }

  /** Returns what a result computes, without its name. */
  public static Expression valueOf(NamedExpression result) {
    return result instanceof Alias alias ? alias.child() : (Expression) result;
  }

  /** Returns an expression over the input of a projection, in place of one over its output. */
  public static Expression below(Project project, Expression expression) {
    return below(Nodes.results(project), expression);
  }

  /** Returns an expression with what some results compute in the place of their columns. */
  public static Expression below(List<NamedExpression> results, Expression expression) {
    Map<ExprId, Expression> values = new HashMap<>();
    results.forEach(result -> values.put(result.exprId(), valueOf(result)));
    return expression.transformUp(
        Plans.total(
            part ->
                part instanceof Attribute used ? values.getOrDefault(used.exprId(), part) : part));
  }

  public static Alias alias(Expression value, String name) {
    return alias(value, name, NamedExpression$.MODULE$.newExprId(), Metadata.empty());
  }

  /** Returns an alias that the plan above takes for {@code column}. */
  public static Alias alias(Expression value, Attribute column) {
    return alias(value, column.name(), column.exprId(), column.metadata());
  }

  private static Alias alias(Expression value, String name, ExprId id, Metadata metadata) {
    Object none = ScalaCollections.toScala(List.of());
    return ByName.create(Alias.class, value, name, id, none, scala.Option.apply(metadata), none);
  }

  public static Expression field(Expression struct, int ordinal) {
    return new GetStructField(struct, ordinal, scala.Option.empty());
  }

  public static Expression field(Expression struct, String name) {
    return field(struct, ((StructType) struct.dataType()).fieldIndex(name));
  }

  public static Expression struct(List<String> names, List<Expression> values) {
    List<Expression> operands = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      operands.add(Literal$.MODULE$.apply(names.get(i)));
      operands.add(values.get(i));
    }
    return ByName.create(CreateNamedStruct.class, ScalaCollections.toScala(operands));
  }

  /** Returns {@code value}, or null where {@code guard} is null. */
  public static Expression nullWith(Expression guard, Expression value) {
    return new If(new IsNull(guard), new Literal(null, value.dataType()), value);
  }

  /** Returns an expression that can be evaluated on rows of these columns. */
  public static Expression bind(Expression expression, List<Attribute> columns) {
    List<ExprId> ids = columns.stream().map(Attribute::exprId).toList();
    return expression.transformUp(
        Plans.total(
            part -> {
              int ordinal = part instanceof Attribute column ? ids.indexOf(column.exprId()) : -1;
              return ordinal < 0
                  ? part
                  : new BoundReference(ordinal, columns.get(ordinal).dataType(), true);
            }));
  }

  /** Returns the order that some keys give rows of these columns. */
  public static Comparator<InternalRow> ordering(List<SortOrder> keys, List<Attribute> columns) {
    return ByName.call(
        RowOrdering$.MODULE$,
        "create",
        ScalaCollections.toScala(keys),
        ScalaCollections.toScala(columns));
  }

  /** Returns what merges two buffers of one field each, over a row that has both. */
  public static Expression merged(DeclarativeAggregate function) {
    List<Attribute> both = ScalaCollections.list(function, "aggBufferAttributes");
    both.addAll(ScalaCollections.list(function, "inputAggBufferAttributes"));
    return bind(ScalaCollections.<Expression>list(function, "mergeExpressions").get(0), both);
  }

  public static Expression coalesce(Expression value, Expression otherwise) {
    return ByName.create(Coalesce.class, ScalaCollections.toScala(List.of(value, otherwise)));
  }

  public static Expression sum(Expression value) {
    return ByName.create(Sum.class, value).toAggregateExpression();
  }

  public static Expression scalar(LogicalPlan query) {
    return ByName.create(ScalarSubquery.class, query);
  }

  /**
   * Returns a subquery for one of the keys that a join broadcasts, or for nothing if it does not.
   * It is never evaluated on a row, so a null stands for the key that it would be compared with.
   */
  public static Expression broadcastKeys(LogicalPlan small, List<Expression> keys, int index) {
    return ByName.create(
        DynamicPruningSubquery.class,
        new Literal(null, keys.get(index).dataType()),
        small,
        ScalaCollections.toScala(keys),
        SparkVersion.isAtLeast(4, 0) ? ScalaCollections.toScala(List.of(index)) : index,
        /* onlyInBroadcast */ true);
  }

  /** Returns a call of a public method of {@code target}, which is null if an argument is. */
  public static Expression call(
      Serializable target, String method, DataType result, Expression argument) {
    return ByName.create(
        Invoke.class,
        new Literal(target, new ObjectType(target.getClass())),
        method,
        result,
        ScalaCollections.toScala(List.of(argument)));
  }

  /** Splits the name of a field at its dots, as Spark quotes it in a filter. */
  public static List<String> nameParts(String quoted) {
    return ScalaCollections.list(UnresolvedAttribute.quotedString(quoted), "nameParts");
  }

  /** Tells whether Spark 4's extraction from a variant fails where it cannot cast. */
  public static boolean failsOnError(Expression extraction) {
    return ByName.call(extraction, "failOnError");
  }

  /**
   * Returns the filters on partition columns alone, with what the others imply for them, and then
   * the others.
   */
  public static Tuple2<scala.collection.Seq<Expression>, scala.collection.Seq<Expression>>
      splitFilters(StructType partitions, List<Expression> filters) {
    return ByName.call(
        DataSourceUtils$.MODULE$,
        "getPartitionFiltersAndDataFilters",
        partitions,
        ScalaCollections.toScala(filters));
  }

  public static AttributeSet setOf(List<Attribute> columns) {
    return AttributeSet$.MODULE$.apply(ScalaCollections.<Expression>toScala(columns));
  }
}
