package io.pqstream.spark.plan.pushdown;

import io.pqstream.spark.plan.scan.ScanChain;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A part of a plan that is cheap to run again, has a filter that is likely to drop many rows, and
 * gives at least all the keys that one side of a join has.
 *
 * @param bytes the size of its tables
 */
record KeySource(LogicalPlan plan, Expression key, long bytes) {
  /** Finds the sources of one query. */
  record Finder(LogicalPlan query, ScannedTables tables) {
    /** Returns those in a side, each before the ones within it. */
    Stream<KeySource> in(LogicalPlan node, Expression key) {
      long bytes = rerunBytes(node);
      Stream<KeySource> whole =
          bytes >= 0 && node.exists(Finder::isSelective)
              ? Stream.of(new KeySource(node, key, bytes))
              : Stream.empty();
      if (node instanceof Join join) {
        return Stream.concat(whole, inSides(join, key));
      }
      Expression below = ShuffledKeys.below(node, key);
      return below == null ? whole : Stream.concat(whole, in(Nodes.children(node).get(0), below));
    }

    /** Where a join drops the rows that have no match, its other side has their keys too. */
    private Stream<KeySource> inSides(Join join, Expression key) {
      int side = JoinSides.having(join, key);
      if (side == JoinSides.NEITHER) {
        return Stream.empty();
      }
      List<LogicalPlan> sides = Nodes.children(join);
      List<Expression> own = JoinSides.keys(join, side);
      return Stream.concat(
          in(sides.get(side), key),
          IntStream.range(0, JoinSides.dropsUnmatched(join, side) ? own.size() : 0)
              .filter(i -> own.get(i).semanticEquals(key))
              .mapToObj(i -> JoinSides.keys(join, 1 - side).get(i))
              .filter(Attribute.class::isInstance)
              .flatMap(other -> in(sides.get(1 - side), other)));
    }

    /** Is negative unless a plan has only scans, broadcast joins, filters and projections. */
    private long rerunBytes(LogicalPlan node) {
      ScannedTable table = tables.of(node);
      if (table != null) {
        return table.canReadTwice(query) ? table.bytes() : -1;
      }
      boolean isCheap =
          (ScanChain.isTransparent(node)
                  || (node instanceof Join join
                      && JoinSides.isDeterministic(join)
                      && JoinSides.broadcast(join) != JoinSides.NEITHER))
              && Nodes.expressions(node).stream().allMatch(Terms::isBuiltIn)
              && Nodes.subqueries(node).isEmpty();
      return isCheap
          ? Nodes.children(node).stream()
              .mapToLong(this::rerunBytes)
              .reduce(0, (sum, more) -> sum < 0 || more < 0 ? -1 : sum + more)
          : -1;
    }

    private static boolean isSelective(LogicalPlan node) {
      return node instanceof Filter filter
          && Terms.conjuncts(filter.condition())
              .anyMatch(test -> !(test instanceof IsNotNull || test instanceof Not));
    }
  }
}
