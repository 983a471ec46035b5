package io.pqstream.spark.plan.large;

import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MinBy;
import org.jspecify.annotations.Nullable;

/**
 * The twins of an operator's input, and what its expressions can make of them without the values.
 */
record Twins(Map<ExprId, Twin> byColumn) {
  static final Twins NONE = new Twins(Map.of());

  boolean isEmpty() {
    return byColumn.isEmpty();
  }

  @Nullable Twin of(Attribute column) {
    return byColumn.get(column.exprId());
  }

  /**
   * Returns the twin of an expression that only moves values: takes them out of a struct, puts them
   * in one, or picks or collects them in an aggregate. Returns null for any other.
   */
  @Nullable Twin of(Expression expression) {
    Twin twin = moved(expression);
    return twin == null || twin.shape() instanceof Shape.Plain ? null : twin;
  }

  /** Returns what gives an expression's result from a twin's small fields, or null. */
  @Nullable Expression fromSmallFields(Expression expression) {
    if (expression instanceof IsNull || expression instanceof IsNotNull) {
      Twin tested = of(Terms.operands(expression).get(0));
      return tested == null || tested.shape() instanceof Shape.Deferred
          ? null
          : Terms.withOperands(expression, List.of(tested.light()));
    }
    Twin field = expression instanceof GetStructField ? moved(expression) : null;
    return field != null && field.shape() instanceof Shape.Plain ? field.light() : null;
  }

  /** Tells whether the rows have every value that an expression refers to. */
  boolean areAtHand(Expression expression) {
    return Terms.references(expression).stream()
        .map(this::of)
        .allMatch(twin -> twin == null || twin.isAtHand());
  }

  private @Nullable Twin moved(Expression expression) {
    if (expression instanceof Attribute column) {
      return of(column);
    }
    if (expression instanceof GetStructField field) {
      Twin struct = of(field.child());
      return struct != null && struct.shape() instanceof Shape.Fields fields
          ? new Twin(
              Terms.field(struct.light(), field.ordinal()),
              fields.fields().get(field.ordinal()),
              struct.isAtHand())
          : null;
    }
    if (expression instanceof CreateNamedStruct) {
      return packed(expression);
    }
    if (expression instanceof If choice) {
      return rebuilt(choice);
    }
    return expression instanceof AggregateExpression call && !call.isDistinct()
        ? aggregated(call)
        : null;
  }

  /**
   * The struct's other fields are computed for the twin too, so they must be the same each time.
   */
  private @Nullable Twin packed(Expression struct) {
    List<Expression> operands = Terms.operands(struct);
    List<Shape> fields = new ArrayList<>();
    for (int i = 1; i < operands.size(); i += 2) {
      Twin field = of(operands.get(i));
      fields.add(field == null ? new Shape.Plain(operands.get(i).dataType()) : field.shape());
      operands.set(i, field == null ? operands.get(i) : field.light());
    }
    return fields.stream().allMatch(Shape.Plain.class::isInstance)
            || !struct.deterministic()
            || struct.exists(
                part ->
                    part instanceof UserDefinedExpression || part instanceof AggregateExpression)
        ? null
        : new Twin(
            Terms.withOperands(struct, operands), new Shape.Fields(fields), areAtHand(struct));
  }

  /** A write to a table builds each struct anew, unless it is null. */
  private @Nullable Twin rebuilt(If choice) {
    if (!(choice.predicate() instanceof IsNull test
        && choice.trueValue() instanceof Literal nothing
        && nothing.value() == null
        && choice.falseValue() instanceof CreateNamedStruct struct)) {
      return null;
    }
    Twin tested = of(test.child());
    Twin built = tested != null && tested.shape() instanceof Shape.Fields ? packed(struct) : null;
    return tested == null || built == null
        ? null
        : new Twin(Terms.nullWith(tested.light(), built.light()), built.shape(), areAtHand(choice));
  }

  private @Nullable Twin aggregated(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    boolean collects = function instanceof CollectList;
    boolean mindsNulls =
        collects
            || (function instanceof First first && first.ignoreNulls())
            || (function instanceof Last last && last.ignoreNulls());
    boolean picks =
        function instanceof First
            || function instanceof Last
            || function instanceof MaxBy
            || function instanceof MinBy;
    List<Expression> operands = Terms.operands(function);
    Twin value = collects || picks ? of(operands.get(0)) : null;
    if (value == null) {
      return null;
    }
    // A reference does not tell whether its value is null.
    boolean hidesNulls = mindsNulls && value.shape() instanceof Shape.Deferred;
    operands.set(0, hidesNulls ? Terms.nullWith(operands.get(0), value.light()) : value.light());
    List<Expression> parts = Terms.operands(call);
    parts.set(0, Terms.withOperands(function, operands));
    return new Twin(
        Terms.withOperands(call, parts),
        collects ? new Shape.Elements(value.shape()) : value.shape(),
        false);
  }
}
