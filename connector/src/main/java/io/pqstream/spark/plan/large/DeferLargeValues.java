package io.pqstream.spark.plan.large;

import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.SparkRules;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Has references travel through the operators that only carry a large value, and fetches the value
 * where it is next used.
 *
 * <p>The plan is rewritten once, from the leaves up. Each large column gets a {@link Twin} at its
 * scan, and both go on together until an operator would hold the value. There it is dropped, and
 * Spark's pruning of columns then removes it as far down as its last use. A fetch leaves every row
 * in its partition and its place, so it adds nothing that a job could observe.
 */
public final class DeferLargeValues extends Rule<LogicalPlan> {
  private final List<TableFormat> formats;

  public DeferLargeValues(List<TableFormat> formats) {
    this.formats = formats;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A subquery may yet be decorrelated.
    if (plan instanceof Subquery || plan.isStreaming()) {
      return plan;
    }
    ScannedTables tables = new ScannedTables(SparkSession.active(), formats);
    if (!plan.exists(node -> tables.of(node) != null)
        || !tables.isOn(Setting.LATE_FETCH)
        || asksForItsFile(plan)) {
      return plan;
    }
    Set<String> inspected = tables.inspectedBy(plan);
    LogicalPlan whole =
        inspected == null ? SparkRules.withSortsOfWrite(plan) : SparkRules.withLayoutOfTable(plan);
    boolean copiesPages = inspected != null && tables.isOn(Setting.COPY_COLUMNS);
    if (!copiesPages && !whole.exists(Carrying::holds)) {
      return plan;
    }
    Carrier result = new Rewrite(new ScanTwins(whole, tables), copiesPages).root(whole);
    if (!result.gains()) {
      return plan;
    }
    LogicalPlan deferred = SparkRules.pruneColumns(result.settle());
    return inspected != null && copiesPages ? LateFetch.below(deferred, inspected) : deferred;
  }

  /** These functions name the file that the scan is at, and a fetch looks ahead. */
  private static boolean asksForItsFile(LogicalPlan plan) {
    Predicate<Expression> asks =
        part ->
            part instanceof InputFileName
                || part instanceof InputFileBlockStart
                || part instanceof InputFileBlockLength;
    return !plan.deterministic()
        && plan.exists(
            node -> Nodes.expressions(node).stream().anyMatch(each -> each.exists(asks::test)));
  }

  /** Takes whether the root is a write that can take pages only from references. */
  private record Rewrite(ScanTwins scans, boolean copiesPages) {
    /**
     * Spark takes a limit at the root from one partition after another, and stops when it has
     * enough. So that limit stays at the root, and each task fetches its own few rows.
     */
    Carrier root(LogicalPlan plan) {
      List<LogicalPlan> limits = Carrying.limitsAt(plan);
      if (limits.isEmpty() || Carrying.asTopN(plan) != null) {
        return visit(plan, Observed.atRoot(), plan.outputSet());
      }
      LogicalPlan last = limits.get(limits.size() - 1);
      boolean isLimited = last instanceof LocalLimit;
      Carrier below =
          visit(
              isLimited ? last : Nodes.children(last).get(0), Observed.atRoot(), plan.outputSet());
      return new Carrier(
          plan, Carrying.stack(limits, below.settle(!isLimited)), Twins.NONE, below.gains());
    }

    Carrier visit(LogicalPlan node, Observed observed, AttributeSet used) {
      Carrier scan = scans.at(node, used);
      if (scan != null) {
        return scan;
      }
      LogicalPlan topN = Carrying.asTopN(node);
      if (topN instanceof Project) {
        return insteadOf(node, visit(topN, observed, used));
      }
      Observed below = observed.below(node);
      boolean chooses = node instanceof Project || node instanceof Aggregate;
      List<Carrier> inputs = new ArrayList<>();
      for (LogicalPlan child : Nodes.children(node)) {
        inputs.add(visit(child, below, chooses ? node.references() : child.outputSet()));
      }
      if (copiesPages && node instanceof V2WriteCommand) {
        inputs.replaceAll(Carrier::withoutPagedValues);
      }
      return inputs.stream().anyMatch(input -> !input.twins().isEmpty())
              && Carrying.carries(node)
              && below.allowsSmallerRowsIn(node)
          ? carry(node, inputs)
          : stop(node, inputs);
    }

    private static Carrier insteadOf(LogicalPlan original, Carrier same) {
      return new Carrier(
          original,
          same.gains() || !same.twins().isEmpty() ? same.plan() : original,
          same.twins(),
          same.gains());
    }

    private static Carrier stop(LogicalPlan node, List<Carrier> inputs) {
      return gain(inputs)
          ? new Carrier(
              node,
              Nodes.withChildren(node, inputs.stream().map(Carrier::settle).toList()),
              Twins.NONE,
              true)
          : Carrier.of(node);
    }

    private static boolean gain(List<Carrier> inputs) {
      return inputs.stream().anyMatch(Carrier::gains);
    }

    private static Carrier carry(LogicalPlan node, List<Carrier> inputs) {
      if (node instanceof Union) {
        return union(node, inputs);
      }
      Map<ExprId, Twin> all = new HashMap<>();
      inputs.forEach(input -> all.putAll(input.twins().byColumn()));
      Twins twins = new Twins(all);
      LogicalPlan two =
          node instanceof Filter filter
              ? Carrying.asTwoFilters(filter, twins)
              : node instanceof Aggregate aggregate ? Carrying.asBareAggregate(aggregate) : null;
      if (two != null) {
        Carrier lower = carry(Nodes.children(two).get(0), inputs);
        List<Carrier> only = new ArrayList<>(List.of(lower));
        return insteadOf(node, lower.twins().isEmpty() ? stop(two, only) : carry(two, only));
      }
      if (node instanceof Project project) {
        return compute(
            node,
            Nodes.results(project),
            results -> Nodes.project(results, project.child()),
            twins,
            inputs);
      }
      if (node instanceof Aggregate aggregate) {
        return compute(
            node,
            Nodes.results(aggregate),
            results -> Nodes.withResults(aggregate, results),
            twins,
            inputs);
      }
      LogicalPlan plan = new Operands(twins, Carrying.holds(node)).supply(node, inputs);
      Map<ExprId, Twin> passed = new HashMap<>();
      inputs.stream()
          .filter(input -> input.original().outputSet().subsetOf(node.outputSet()))
          .forEach(input -> passed.putAll(input.twins().byColumn()));
      return new Carrier(
          node,
          passed.isEmpty() ? Nodes.project(Nodes.output(node), plan) : plan,
          new Twins(passed),
          gain(inputs));
    }

    /** Carries twins through an operator that lists its results. */
    private static Carrier compute(
        LogicalPlan node,
        List<NamedExpression> results,
        Function<List<NamedExpression>, LogicalPlan> withResults,
        Twins twins,
        List<Carrier> inputs) {
      boolean holds = Carrying.holds(node);
      List<NamedExpression> listed = new ArrayList<>();
      Map<ExprId, Twin> given = new HashMap<>();
      for (NamedExpression result : results) {
        Expression value = Terms.valueOf(result);
        // A key is compared, so it must be whole.
        Twin twin =
            node instanceof Project || value instanceof AggregateExpression
                ? twins.of(value)
                : null;
        boolean isKept =
            twin == null || (twin.isAtHand() && !(holds && !isArgument(value, results, twins)));
        if (isKept) {
          listed.add(result);
        }
        if (twin != null && !given.containsKey(result.exprId())) {
          NamedExpression named = twin.named(result.name());
          if (!(twin.light() instanceof Attribute) || !listed.contains(named)) {
            listed.add(named);
          }
          given.put(result.exprId(), twin.as(named).atHand(isKept));
        }
      }
      // An aggregate that gives no value reads its input once, a row at a time.
      boolean spares = holds && (node instanceof Project || !given.isEmpty());
      LogicalPlan plan = new Operands(twins, spares).supply(withResults.apply(listed), inputs);
      return new Carrier(node, plan, new Twins(given), gain(inputs));
    }

    /** Tells whether a projection computes something of a value that it also passes on. */
    private static boolean isArgument(
        Expression value, List<NamedExpression> results, Twins twins) {
      return results.stream()
          .map(Terms::valueOf)
          .anyMatch(
              other -> value.references().subsetOf(other.references()) && twins.of(other) == null);
    }

    /** A column keeps its twin if every input has one of the same shape. */
    private static Carrier union(LogicalPlan node, List<Carrier> inputs) {
      List<List<Attribute>> outputs =
          inputs.stream().map(input -> Nodes.output(input.original())).toList();
      List<List<NamedExpression>> listed = new ArrayList<>();
      inputs.forEach(input -> listed.add(new ArrayList<>()));
      Map<ExprId, Twin> given = new HashMap<>();
      for (int position = 0; position < outputs.get(0).size(); position++) {
        List<@Nullable Twin> twins = new ArrayList<>();
        for (int i = 0; i < inputs.size(); i++) {
          twins.add(inputs.get(i).twins().of(outputs.get(i).get(position)));
        }
        Twin united = unite(twins);
        for (int i = 0; i < inputs.size(); i++) {
          Attribute column = outputs.get(i).get(position);
          Twin twin = twins.get(i);
          if (united == null || united.isAtHand()) {
            listed.get(i).add(column);
          }
          if (united != null && twin != null) {
            NamedExpression named = Terms.alias(twin.light(), column.name() + "_reference");
            listed.get(i).add(named);
            given.putIfAbsent(outputs.get(0).get(position).exprId(), united.as(named));
          }
        }
      }
      if (given.isEmpty()) {
        return stop(node, inputs);
      }
      List<LogicalPlan> children = new ArrayList<>();
      for (Carrier input : inputs) {
        List<NamedExpression> columns = listed.get(children.size());
        List<Attribute> whole =
            columns.stream()
                .filter(Attribute.class::isInstance)
                .map(Attribute.class::cast)
                .toList();
        children.add(
            Nodes.project(columns, input.fetch(whole, Map.of(), /* mayShuffle= */ true).plan()));
      }
      return new Carrier(node, Nodes.withChildren(node, children), new Twins(given), gain(inputs));
    }

    private static @Nullable Twin unite(List<@Nullable Twin> twins) {
      Twin united = twins.get(0);
      for (Twin twin : twins) {
        Shape shape =
            united == null || twin == null ? null : Shape.union(united.shape(), twin.shape());
        if (united == null || twin == null || shape == null) {
          return null;
        }
        united = new Twin(united.light(), shape, united.isAtHand() && twin.isAtHand());
      }
      return united;
    }
  }
}
