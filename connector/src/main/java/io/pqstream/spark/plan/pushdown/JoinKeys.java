package io.pqstream.spark.plan.pushdown;

import io.pqstream.spark.filter.CatalystValues;
import io.pqstream.spark.filter.NamedField;
import io.pqstream.spark.plan.scan.HintedScan;
import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.plan.scan.ScanChain;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the scans below a broadcast join by the keys of its small side. The keys come as they do
 * in Spark's dynamic partition pruning: from the join's own broadcast, or not at all if it has
 * none.
 */
final class JoinKeys {
  /** A scan must be this many times the size of the keys' side to repay collecting them. */
  private static final int WORTHWHILE_RATIO = 64;

  /** The keys of a side below this size cost next to nothing, and a lower ratio will do. */
  private static final long FEW_KEYS_BYTES = 1 << 20;

  private static final int RATIO_FOR_FEW_KEYS = 4;

  private final ScannedTables tables;

  JoinKeys(ScannedTables tables) {
    this.tables = tables;
  }

  /** Leaves each broadcast side as it is, since Spark reuses it only for a copy that equals it. */
  LogicalPlan push(LogicalPlan node, Observed observed) {
    if (!node.containsPattern(TreePattern.JOIN())) {
      return node;
    }
    Observed below = observed.below(node);
    int build = node instanceof Join join ? JoinSides.broadcast(join) : JoinSides.NEITHER;
    if (build == JoinSides.NEITHER) {
      return node.mapChildren(child -> push(child, below));
    }
    Join join = (Join) node;
    List<LogicalPlan> sides = Nodes.children(join);
    sides.set(1 - build, push(sides.get(1 - build), below));
    LogicalPlan small = sides.get(build);
    long leastBytes = JoinSides.isHinted(join, build) ? 0 : worthwhileScan(JoinSides.size(small));
    if (JoinSides.dropsUnmatched(join, 1 - build)
        && tables.largestIn(sides.get(1 - build)) >= leastBytes
        && small.deterministic()
        && !small.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY())
        && !small.containsPattern(TreePattern.CTE())) {
      List<Expression> probeKeys = Nodes.keys(join, 1 - build);
      for (int i = 0; i < probeKeys.size(); i++) {
        sides.set(
            1 - build,
            bound(
                sides.get(1 - build),
                probeKeys.get(i),
                new Keys(
                    Terms.broadcastKeys(small, Nodes.keys(join, build), i), leastBytes, below)));
      }
    }
    return Nodes.withChildren(join, sides);
  }

  /** The driver collects the keys on one thread, while the scan waits. */
  private static long worthwhileScan(long smallBytes) {
    return Math.max(
        SQLConf.get().filesOpenCostInBytes(),
        smallBytes * (smallBytes < FEW_KEYS_BYTES ? RATIO_FOR_FEW_KEYS : WORTHWHILE_RATIO));
  }

  /** The subquery that gives a join's keys, the least scan that is worth it, and what is seen. */
  private record Keys(Expression subquery, long leastBytes, Observed observed) {}

  /** Follows a key down to the scan that it comes from, if no node on the way minds losing rows. */
  private LogicalPlan bound(LogicalPlan node, Expression key, Keys keys) {
    ScanChain chain = ScanChain.at(node, tables);
    if (chain != null) {
      String column = columnOf(JoinSides.withoutWidening(chain.resolve(key)), chain);
      // Spark coalesces buckets, or ignores them, only below operators of its own.
      return column == null
              || !chain.mayReadLess()
              || chain.table().isBucketed()
              || chain.table().bytes() < keys.leastBytes
              || !CatalystValues.isOrdered(key.dataType())
          ? node
          : chain.within(keys.subquery, new HintedScan.Target(column, false, false)).plan();
    }
    if (ScanChain.isTransparent(node)) {
      Expression below = node instanceof Project project ? Terms.below(project, key) : key;
      return node.mapChildren(child -> bound(child, below, keys));
    }
    if (node instanceof Join join
        && (JoinSides.broadcast(join) != JoinSides.NEITHER
            || keys.observed.allowsSmallerRowsIn(join))
        && JoinSides.isDeterministic(join)) {
      List<LogicalPlan> sides = Nodes.children(join);
      int side = JoinSides.having(join, key);
      if (side != JoinSides.NEITHER
          && JoinSides.streams(join, side)
          && JoinSides.broadcast(join) != side) {
        sides.set(side, bound(sides.get(side), key, keys));
        return Nodes.withChildren(join, sides);
      }
    }
    return node;
  }

  private static @Nullable String columnOf(Expression key, ScanChain chain) {
    if (key instanceof GetStructField field) {
      String parent = columnOf(field.child(), chain);
      return parent == null
          ? null
          : parent + "." + NamedField.quote(field.childSchema().apply(field.ordinal()).name());
    }
    return key instanceof Attribute column && chain.isStored(column)
        ? NamedField.quote(column.name())
        : null;
  }
}
