package io.pqstream.spark.plan.pushdown;

import io.pqstream.read.GroupSummary.Need;
import io.pqstream.spark.filter.NamedField;
import io.pqstream.spark.plan.scan.HintedScan;
import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.plan.scan.ScanChain;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.task.ScanGoal;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.internal.SQLConf;

/** Tells a scan that its query takes only its first rows, as they come or in some order. */
final class Limits {
  /** Each task of a top-N keeps this many keys at most. */
  private static final int MOST_SORTED_ROWS = 10_000;

  private Limits() {}

  static LogicalPlan push(LocalLimit limit, ScannedTables tables) {
    if (!(limit.limitExpr() instanceof Literal literal
        && literal.value() instanceof Integer rows
        && rows > 0)) {
      return limit;
    }
    ScanChain chain = ScanChain.at(limit.child(), tables);
    if (chain == null) {
      return rows > MOST_SORTED_ROWS
          ? limit
          : limit.mapChildren(child -> sorted(child, rows, tables));
    }
    // Under a filter Spark stops asking for rows, and the scan could do no better.
    return chain.exactFilters().equals(OptionalInt.of(0))
        ? Nodes.withChildren(
            limit,
            List.of(
                aimed(chain, new ScanGoal(ScanGoal.Kind.LIMIT, 0, rows, Map.of(), false)).plan()))
        : limit;
  }

  private static ScanChain aimed(ScanChain chain, ScanGoal goal) {
    return chain.with(chain.hints().withGoal(goal));
  }

  private static LogicalPlan sorted(LogicalPlan node, int rows, ScannedTables tables) {
    if (node instanceof Project && ScanChain.isTransparent(node)) {
      return node.mapChildren(child -> sorted(child, rows, tables));
    }
    if (!(node instanceof Sort sort && sort.global())) {
      return node;
    }
    ScanChain chain = ScanChain.at(sort.child(), tables);
    List<SortOrder> keys = Nodes.keys(sort);
    if (chain == null
        || chain.table().isBucketed()
        || keys.isEmpty()
        || !(chain.resolve(keys.get(0).child()) instanceof Attribute key
            && chain.isOrderedColumn(key))) {
      return node;
    }
    OptionalInt filters = chain.exactFilters();
    if (filters.isEmpty()) {
      return node;
    }
    boolean descending = keys.get(0).direction() instanceof Descending$;
    boolean nullsFirst = keys.get(0).nullOrdering() instanceof NullsFirst$;
    Map<String, Need> needs = Map.of(key.name(), new Need(false, !descending, descending));
    Function<ScanGoal.Kind, ScanGoal> goal =
        kind -> new ScanGoal(kind, filters.getAsInt(), rows, needs, nullsFirst);
    ScanChain scan = aimed(chain, goal.apply(ScanGoal.Kind.TOP));
    if (isWorthABound(chain, key)) {
      scan =
          scan.within(
              bound(chain, key, goal.apply(ScanGoal.Kind.TOP_BOUND), descending),
              new HintedScan.Target(NamedField.quote(key.name()), descending, nullsFirst));
    }
    return Nodes.withChildren(sort, List.of(scan.plan()));
  }

  /** A bound takes a job of its own, and would be too tight if its file then went missing. */
  private static boolean isWorthABound(ScanChain chain, Attribute key) {
    ScannedTable table = chain.table();
    // A scan that leaves its large values for later reads little more than its rows' default size.
    long bytes =
        References.areMadeBy(chain)
            ? table.bytes()
                / table.sizes(key).storedBytesPerRow()
                * chain.told().schema().defaultSize()
            : table.bytes();
    return bytes > 2 * SQLConf.get().filesOpenCostInBytes()
        && !table.settings().ignoreMissingFiles();
  }

  /**
   * Returns a query of the footers alone, for a key that enough rows are known to reach. Tasks
   * cannot share their thresholds, and without it each would read its own best row group.
   */
  private static Expression bound(
      ScanChain chain, Attribute key, ScanGoal goal, boolean descending) {
    Attribute weight = ScanChain.newWeight();
    Expression last = new If(new IsNull(weight), new Literal(null, key.dataType()), key);
    AggregateFunction best = descending ? new Max(last) : new Min(last);
    return Terms.scalar(
        Nodes.aggregate(
            Terms.alias(best.toAggregateExpression(), "bound"), chain.only(key, goal, weight)));
  }
}
