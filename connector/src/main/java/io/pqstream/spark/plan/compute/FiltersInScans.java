package io.pqstream.spark.plan.compute;

import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * The part of {@link ComputeInScans} for a scan that is under any other operator than an aggregate.
 */
final class FiltersInScans {
  private FiltersInScans() {}

  /** Takes a projection or a filter, and returns null where nothing would be gained. */
  static @Nullable SparkPlan replace(SparkPlan top, ScannedTables tables) {
    SparkPlan rows = top instanceof ProjectExec project ? project.child() : top;
    List<Expression> conditions =
        rows instanceof FilterExec filter ? Conditions.of(filter.condition()) : List.of();
    SparkPlan scan = rows instanceof FilterExec filter ? filter.child() : rows;
    ScannedTable table = ComputeInScans.tableBelow(scan, tables);
    if (table == null || !conditions.stream().allMatch(ComputeInScans::canEvaluate)) {
      return null;
    }
    List<NamedExpression> results =
        top instanceof ProjectExec project
            ? Nodes.results(project)
            : new ArrayList<>(Nodes.output(top));
    Map<Attribute, Expression> columns = new LinkedHashMap<>();
    results.replaceAll(
        result -> {
          if (!isWorthwhile(Terms.valueOf(result), table)) {
            return result;
          }
          columns.put(result.toAttribute(), Terms.valueOf(result));
          return result.toAttribute();
        });
    if (columns.isEmpty() && conditions.stream().allMatch(FiltersInScans::isPlainTest)) {
      return null;
    }
    for (Attribute column : Nodes.output(rows)) {
      if (results.stream()
          .anyMatch(result -> ((Expression) result).references().contains(column))) {
        columns.put(column, column);
      }
    }
    SparkPlan computed =
        new ScanFilterExec(
            ScalaCollections.toScala(conditions),
            ScalaCollections.toScala(List.copyOf(columns.values())),
            ScalaCollections.toScala(List.copyOf(columns.keySet())),
            Nodes.children(scan).get(0));
    computed.copyTagsFrom(rows);
    PlanNotes.acted(
        computed, "computing in the scan", conditions.isEmpty() ? "the projection" : "the filter");
    SparkPlan plan = new ColumnarToRowExec(computed);
    if (top instanceof ProjectExec) {
      plan = Nodes.project(results, plan);
      plan.copyTagsFrom(top);
    }
    return plan;
  }

  private static boolean isWorthwhile(Expression value, ScannedTable table) {
    return Projected.isWorthwhile(
            value,
            column ->
                table.stored().getFieldIndex(column.name()).isDefined()
                    && table.sizes(column).repeats())
        && ComputeInScans.canEvaluate(value);
  }

  /** The scan is given such a test, and Spark's generated code repeats it at little cost. */
  private static boolean isPlainTest(Expression condition) {
    return condition instanceof IsNotNull
        || (condition instanceof Not not && isPlainTest(not.child()))
        || (condition instanceof BinaryComparison comparison
            && comparison.left() instanceof Attribute
            && comparison.right() instanceof Literal);
  }
}
