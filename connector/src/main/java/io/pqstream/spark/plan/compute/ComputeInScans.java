package io.pqstream.spark.plan.compute;

import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.RuntimeBoundsExec;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.types.ExtractionTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the partial aggregate, or else the filter and projection, that sits on one of pqstream's
 * scans. It runs on a finished plan, and each task gives the rows that it would have given, so a
 * job cannot tell.
 */
public final class ComputeInScans extends Rule<SparkPlan> {
  private final List<TableFormat> formats;

  public ComputeInScans(List<TableFormat> formats) {
    this.formats = formats;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    // Without whole-stage code, Spark checks a sum of decimals for overflow at other times.
    return conf().wholeStageEnabled()
        ? visit(plan, null, new ScannedTables(SparkSession.active(), formats))
        : plan;
  }

  private static SparkPlan visit(SparkPlan node, @Nullable SparkPlan parent, ScannedTables tables) {
    SparkPlan computed =
        node instanceof BaseAggregateExec aggregate
            ? aggregate(node, aggregate, parent, tables)
            : node instanceof ProjectExec || node instanceof FilterExec
                ? FiltersInScans.replace(node, tables)
                : null;
    return computed != null ? computed : node.mapChildren(child -> visit(child, node, tables));
  }

  /** Returns the table of a node that turns the batches of one of our scans into rows, or null. */
  static @Nullable ScannedTable tableBelow(SparkPlan node, ScannedTables tables) {
    if (!(node instanceof ColumnarToRowExec rows)) {
      return null;
    }
    SparkPlan scan =
        rows.child() instanceof RuntimeBoundsExec
            ? Nodes.children(rows.child()).get(0)
            : rows.child();
    ScannedTable table = tables.of(scan);
    return table != null
            && !table.isBucketed()
            && table.settings().flag(Setting.PUSHDOWN)
            && Fallback.forcedBy(table.settings()) == null
        ? table
        : null;
  }

  static boolean canEvaluate(Expression expression) {
    return expression.deterministic()
        && Terms.isBuiltIn(expression)
        && !expression.exists(
            part ->
                part instanceof PlanExpression<?>
                    && !(part instanceof org.apache.spark.sql.execution.ScalarSubquery));
  }

  private static @Nullable SparkPlan aggregate(
      SparkPlan node,
      BaseAggregateExec aggregate,
      @Nullable SparkPlan parent,
      ScannedTables tables) {
    List<Expression> keys =
        new ArrayList<>(Nodes.keys(aggregate).stream().map(Terms::valueOf).toList());
    List<Expression> calls = new ArrayList<>(Nodes.calls(aggregate));
    // Nothing above may count on the order that a sort gave the groups.
    boolean isSorted = node instanceof SortAggregateExec && !keys.isEmpty();
    if (!(node instanceof HashAggregateExec
            || (node instanceof SortAggregateExec
                && (!isSorted || parent instanceof ShuffleExchangeExec)))
        || aggregate.isStreaming()
        || aggregate.requiredChildDistributionExpressions().isDefined()
        || !Nodes.calls(aggregate).stream().allMatch(Buffers::canCompute)
        || !keys.stream()
            .allMatch(
                key ->
                    NumberTypes.alwaysFits(key.dataType()) || NumberTypes.isBytes(key.dataType()))
        || !Nodes.givesKeysAndBuffers(aggregate)) {
      return null;
    }
    SparkPlan input = aggregate.child();
    if (isSorted && input instanceof SortExec sort) {
      input = sort.child();
    }
    List<Expression> conditions = new ArrayList<>();
    for (;
        input instanceof ProjectExec || input instanceof FilterExec;
        input = Nodes.children(input).get(0)) {
      if (!Nodes.expressions(input).stream().allMatch(ComputeInScans::canEvaluate)) {
        return null;
      }
      if (input instanceof FilterExec filter) {
        conditions.addAll(0, Conditions.of(filter.condition()));
      } else {
        List<NamedExpression> columns = Nodes.results((ProjectExec) input);
        if (columns.stream().anyMatch(column -> wouldHideFailure(column, keys, calls))) {
          return null;
        }
        Stream.of(conditions, keys, calls)
            .forEach(list -> list.replaceAll(each -> Terms.below(columns, each)));
      }
    }
    ScannedTable table = tableBelow(input, tables);
    if (table == null
        || !Stream.concat(keys.stream(), calls.stream()).allMatch(ComputeInScans::canEvaluate)) {
      return null;
    }
    SparkPlan computed =
        new ScanAggregateExec(
            ScalaCollections.toScala(conditions),
            ScalaCollections.toScala(keys),
            ScalaCollections.toScala(calls),
            ScalaCollections.toScala(Nodes.output(node)),
            table.settings().memoryBudget().orElse(0L),
            Nodes.children(input).get(0));
    computed.copyTagsFrom(node);
    PlanNotes.acted(computed, "computing in the scan", "the partial aggregate");
    return computed;
  }

  /**
   * Spark computes a projected column for every row that reaches the aggregate. Within a call, a
   * guard might spare it the row on which it fails.
   */
  private static boolean wouldHideFailure(
      NamedExpression column, List<Expression> keys, List<Expression> calls) {
    Attribute result = column.toAttribute();
    return column instanceof Alias alias
        && alias
            .child()
            .exists(
                part ->
                    !(part instanceof Attribute || part instanceof GetStructField)
                        || ExtractionTypes.isExtractions(part.dataType()))
        && calls.stream().anyMatch(call -> call.references().contains(result))
        && keys.stream().noneMatch(result::semanticEquals)
        && calls.stream()
            .map(AggregateExpression.class::cast)
            .noneMatch(
                call ->
                    call.filter().isEmpty()
                        && result.semanticEquals(Terms.operands(call.aggregateFunction()).get(0)));
  }
}
