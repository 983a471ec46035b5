package io.pqstream.spark.large;

import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.jspecify.annotations.Nullable;

/** What each of Spark's operators does with a column that it only passes on. */
final class CarryingOperators {
  private CarryingOperators() {}

  /** Tells whether a node can pass on a reference. A sort gains only where a limit follows it. */
  static boolean carries(LogicalPlan node, boolean underLimit) {
    return mayDropRows(node)
        || node instanceof Project
        || node instanceof Filter
        || node instanceof LocalLimit
        || (node instanceof Sort && underLimit);
  }

  /**
   * A filter on the table's own columns is not among these: the scan applies it before it decodes.
   */
  static boolean mayDropRows(LogicalPlan node) {
    return node instanceof GlobalLimit
        || node instanceof Sample
        || (mayShuffle(node) && !(node instanceof Sort));
  }

  static boolean mayShuffle(LogicalPlan node) {
    return node instanceof Join
        || node instanceof Window
        || node instanceof Sort
        || isDeduplication(node)
        || (node instanceof Filter filter && SubqueryExpression.hasSubquery(filter.condition()));
  }

  static boolean keepsScanOrder(LogicalPlan node) {
    return !node.exists(
        each ->
            mayShuffle(each)
                || !(Plans.children(each).isEmpty()
                    || each instanceof Project
                    || each instanceof Filter
                    || each instanceof Sample));
  }

  /** Returns the attribute under which a node gives a column, or null if it uses or drops it. */
  static @Nullable Attribute passedAs(LogicalPlan node, Attribute column) {
    List<NamedExpression> results = results(node);
    if (results == null) {
      return node.references().contains(column)
          ? null
          : Plans.output(node).stream().filter(column::semanticEquals).findFirst().orElse(null);
    }
    List<NamedExpression> uses =
        results.stream()
            .filter(result -> ((Expression) result).references().contains(column))
            .toList();
    boolean isKey =
        node instanceof Aggregate
            && ScalaCollections.<Expression>list(node, "groupingExpressions").stream()
                .anyMatch(key -> key.references().contains(column));
    return uses.size() == 1 && !isKey && column.semanticEquals(bare(uses.get(0)))
        ? uses.get(0).toAttribute()
        : null;
  }

  /** Returns what gives a reference in a node's output. */
  static NamedExpression passing(LogicalPlan node, Attribute reference) {
    return node instanceof Aggregate
        ? Plans.alias(new First(reference, false).toAggregateExpression(), reference.name())
        : reference;
  }

  /** Returns a node that gives {@code reference} and not the columns. Most give all their input. */
  static LogicalPlan replaceColumns(
      LogicalPlan node, List<Attribute> columns, NamedExpression reference) {
    List<NamedExpression> results = results(node);
    if (results == null) {
      return node;
    }
    results.removeIf(result -> columns.stream().anyMatch(bare(result)::semanticEquals));
    results.add(reference);
    return withResults(node, results);
  }

  /**
   * Spark moves a projection below a top-N's limit, and into a deduplication. This moves it back
   * above them, so that what it computes of a large value comes after the rows are dropped.
   */
  static LogicalPlan separateComputing(LogicalPlan node) {
    if (node instanceof GlobalLimit global
        && global.child() instanceof LocalLimit local
        && local.child() instanceof Project project
        && project.child() instanceof Sort sort) {
      return Plans.withChildren(
          project,
          List.of(new GlobalLimit(global.limitExpr(), new LocalLimit(local.limitExpr(), sort))));
    }
    List<NamedExpression> results = results(node);
    if (results == null
        || !isDeduplication(node)
        || results.stream().allMatch(result -> bare(result) instanceof Attribute)) {
      return node;
    }
    List<Expression> keys = ScalaCollections.list(node, "groupingExpressions");
    Map<Expression, Alias> parts = new LinkedHashMap<>();
    UnaryOperator<Expression> extract =
        part ->
            part instanceof AggregateExpression || keys.stream().anyMatch(part::semanticEquals)
                ? parts
                    .computeIfAbsent(part.canonicalized(), same -> Plans.alias(part, "part"))
                    .toAttribute()
                : part;
    List<NamedExpression> computed = new ArrayList<>();
    for (NamedExpression result : results) {
      Expression value = result instanceof Alias alias ? alias.child() : (Expression) result;
      computed.add(Plans.alias(value.transformDown(Plans.total(extract)), result.toAttribute()));
    }
    return Plans.project(computed, withResults(node, new ArrayList<>(parts.values())));
  }

  /**
   * Tells whether a node is what Spark makes of {@code dropDuplicates}: the first of each group.
   */
  private static boolean isDeduplication(LogicalPlan node) {
    return node instanceof Aggregate
        && !ScalaCollections.list(node, "groupingExpressions").isEmpty()
        && ScalaCollections.<Expression>list(node, "aggregateExpressions").stream()
            .noneMatch(
                result ->
                    result.exists(
                        part -> part instanceof AggregateExpression call && firstOf(call) == null));
  }

  private static @Nullable Expression firstOf(Expression part) {
    return part instanceof AggregateExpression call
            && call.filter().isEmpty()
            && call.aggregateFunction() instanceof First first
            && !first.ignoreNulls()
        ? first.child()
        : null;
  }

  /** Returns a result without its name, and without the {@code first} around it. */
  private static Expression bare(NamedExpression result) {
    Expression value = result instanceof Alias alias ? alias.child() : (Expression) result;
    return Objects.requireNonNullElse(firstOf(value), value);
  }

  /** Returns the list of a node that lists its output, or null. */
  private static @Nullable List<NamedExpression> results(LogicalPlan node) {
    return node instanceof Project
        ? ScalaCollections.list(node, "projectList")
        : node instanceof Aggregate ? ScalaCollections.list(node, "aggregateExpressions") : null;
  }

  private static LogicalPlan withResults(LogicalPlan node, List<NamedExpression> results) {
    Object list = ScalaCollections.toScala(results);
    return node instanceof Project
        ? Plans.withFirstFields(node, list)
        : Plans.withFirstFields(node, node.productElement(0), list);
  }
}
