package io.pqstream.spark.plan.copy;

import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * The filters and projections on top of a plan, and what lies below them.
 *
 * @param operators from the top down
 */
record Passage(SparkPlan top, List<SparkPlan> operators, SparkPlan source) {
  static Passage at(SparkPlan top) {
    List<SparkPlan> operators = new ArrayList<>();
    SparkPlan node = top;
    while (node instanceof FilterExec || node instanceof ProjectExec) {
      operators.add(node);
      node = Nodes.children(node).get(0);
    }
    return new Passage(top, operators, node);
  }

  boolean filters() {
    return operators.stream().anyMatch(FilterExec.class::isInstance);
  }

  /** Returns for each column at the top its ordinal in the source, or -1 if it is computed. */
  int[] origins() {
    Map<ExprId, Integer> known = new HashMap<>();
    List<ExprId> given = ids(Nodes.output(source));
    for (int i = 0; i < given.size(); i++) {
      known.putIfAbsent(given.get(i), i);
    }
    for (int i = operators.size() - 1; i >= 0; i--) {
      if (operators.get(i) instanceof ProjectExec project) {
        for (NamedExpression result : Nodes.results(project)) {
          known.put(
              result.exprId(),
              Terms.valueOf(result) instanceof Attribute column
                  ? known.getOrDefault(column.exprId(), -1)
                  : -1);
        }
      }
    }
    return ids(Nodes.output(top)).stream().mapToInt(id -> known.getOrDefault(id, -1)).toArray();
  }

  /** Returns an expression over the source's columns, in place of one over those at the top. */
  Expression atSource(Expression expression) {
    Expression below = expression;
    for (SparkPlan node : operators) {
      if (node instanceof ProjectExec project) {
        below = Terms.below(Nodes.results(project), below);
      }
    }
    return below;
  }

  /**
   * What is left of the operators where only some columns are needed at the top.
   *
   * @param results for each operator, the results that it keeps if it is a projection
   * @param operands the columns of the source that they use
   */
  record Narrowed(List<List<NamedExpression>> results, List<Attribute> operands) {}

  Narrowed narrowedTo(List<Attribute> columns) {
    Set<ExprId> needed = new HashSet<>(ids(columns));
    List<List<NamedExpression>> kept = new ArrayList<>();
    for (SparkPlan node : operators) {
      List<NamedExpression> results = new ArrayList<>();
      if (node instanceof ProjectExec project) {
        results.addAll(Nodes.results(project));
        results.removeIf(result -> !needed.contains(result.exprId()));
        needed.clear();
        results.forEach(result -> needed.addAll(ids(Terms.references((Expression) result))));
      } else {
        needed.addAll(ids(Terms.references(((FilterExec) node).condition())));
      }
      kept.add(results);
    }
    List<Attribute> operands = Nodes.output(source);
    operands.removeIf(column -> !needed.contains(column.exprId()));
    return new Narrowed(kept, operands);
  }

  /** Returns the same operators over another source. */
  SparkPlan over(SparkPlan other) {
    SparkPlan plan = other;
    for (int i = operators.size() - 1; i >= 0; i--) {
      plan = Nodes.withChildren(operators.get(i), List.of(plan));
    }
    return plan;
  }

  private static List<ExprId> ids(List<? extends NamedExpression> columns) {
    return columns.stream()
        .map(NamedExpression::exprId)
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
