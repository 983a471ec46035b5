package io.pqstream.spark.plan.pushdown;

import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.plan.scan.ScanChain;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.SparkRules;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Keeps the rows that cannot match out of the shuffles below a join. A subquery puts the keys of
 * the other side in a Bloom filter, which the scan's rows must pass. Spark does the like only for
 * tables of many gigabytes, since its scans cost too much to run twice.
 */
final class ShuffledKeys {
  /**
   * The source may have at most this part of the bytes that it filters, and no more than the next.
   */
  private static final int WORTHWHILE_RATIO = 3;

  private static final long LARGEST_SOURCE = 1L << 30;

  /** A table repays the subquery's two stages from this many times the cost of opening a file. */
  private static final int LEAST_OPEN_COSTS = 8;

  /** A filter of about a bit for every eight bytes of its source stays in the processor's cache. */
  private static final int BYTES_PER_BIT = 8;

  private static final long FEWEST_BITS = 1 << 16;
  private static final long MOST_BITS = 12_000_000;

  /** Spark then sets two bits for a key. */
  private static final int BITS_PER_EXPECTED_KEY = 3;

  private final LogicalPlan query;
  private final ScannedTables tables;

  ShuffledKeys(LogicalPlan query, ScannedTables tables) {
    this.query = query;
    this.tables = tables;
  }

  LogicalPlan apply() {
    return SQLConf.get().runtimeFilterBloomFilterEnabled()
            && query.containsPattern(TreePattern.JOIN())
            && tables.largestIn(query) >= leastShuffled()
            && !query.exists(ShuffledKeys::hasBloomFilter)
        ? visit(query, Observed.atRoot())
        : query;
  }

  private static long leastShuffled() {
    return Math.max(1, LEAST_OPEN_COSTS * SQLConf.get().filesOpenCostInBytes());
  }

  private static boolean hasBloomFilter(LogicalPlan node) {
    return node instanceof Filter filter
        && filter.condition().exists(BloomFilterMightContain.class::isInstance);
  }

  private LogicalPlan visit(LogicalPlan node, Observed observed) {
    if (!node.containsPattern(TreePattern.JOIN())) {
      return node;
    }
    Observed below = observed.below(node);
    LogicalPlan done = node.mapChildren(child -> visit(child, below));
    if (below != Observed.ROWS || !(node instanceof Join join)) {
      return done;
    }
    int broadcast = JoinSides.broadcast(join);
    List<LogicalPlan> sides = Nodes.children(done);
    for (int side : List.of(JoinSides.LEFT, JoinSides.RIGHT)) {
      List<Expression> keys =
          JoinSides.dropsUnmatched(join, side) ? JoinSides.keys(join, side) : List.of();
      for (int i = 0; i < keys.size(); i++) {
        Expression theirs = JoinSides.keys(join, 1 - side).get(i);
        if (isWhole(keys.get(i)) && isWhole(theirs)) {
          Match match = new Match(Nodes.children(join).get(1 - side), theirs, new ArrayList<>());
          long shuffled = broadcast == JoinSides.NEITHER ? tables.largestIn(sides.get(side)) : 0;
          sides.set(side, filter(sides.get(side), keys.get(i), match, shuffled));
        }
      }
    }
    return Nodes.withChildren(done, sides);
  }

  private static boolean isWhole(Expression key) {
    return key instanceof Attribute && key.dataType() instanceof IntegralType;
  }

  /**
   * The side of a join in which a row must find its key.
   *
   * @param path the nodes between the join and the scan that is filtered
   */
  private record Match(LogicalPlan side, Expression key, List<LogicalPlan> path) {}

  /**
   * Follows a key down to its scan, if no node on the way minds losing all the rows of a key. A
   * small table is worth filtering too, where its join drops the rows of a large one.
   *
   * @param shuffled the size of the largest table below a shuffle on the way so far
   */
  private LogicalPlan filter(LogicalPlan node, Expression key, Match match, long shuffled) {
    match.path.add(node);
    ScanChain chain = ScanChain.at(node, tables);
    if (chain != null) {
      KeySource source = mayFilter(chain, key) ? sourceFor(shuffled, match) : null;
      return source == null || match.path.stream().anyMatch(this::isRepeated)
          ? node
          : filtered(node, key, source);
    }
    List<LogicalPlan> inputs = Nodes.children(node);
    int side = node instanceof Join join ? JoinSides.having(join, key) : 0;
    Expression below =
        node instanceof Join join
            ? side != JoinSides.NEITHER
                    && JoinSides.streams(join, side)
                    && JoinSides.isDeterministic(join)
                ? key
                : null
            : below(node, key);
    if (below == null || Observed.ROWS.below(node) != Observed.ROWS) {
      return node;
    }
    boolean shuffles =
        node instanceof Aggregate
            || (node instanceof Join join && JoinSides.broadcast(join) == JoinSides.NEITHER);
    inputs.set(
        side,
        filter(
            inputs.get(side),
            below,
            match,
            Math.max(shuffled, shuffles ? tables.largestIn(inputs.get(side)) : 0)));
    return Nodes.withChildren(node, inputs);
  }

  /** Returns the column of a node's input that one of its output is, in every row, or else null. */
  static @Nullable Expression below(LogicalPlan node, Expression key) {
    if (!Nodes.expressions(node).stream().allMatch(Expression::deterministic)) {
      return null;
    }
    Expression given =
        node instanceof Project project
            ? Terms.below(project, key)
            : node instanceof Aggregate aggregate
                ? Terms.below(Nodes.results(aggregate), key)
                : node instanceof Filter ? key : null;
    return given instanceof Attribute ? given : null;
  }

  private static boolean mayFilter(ScanChain chain, Expression key) {
    ScannedTable table = chain.table();
    return chain.operators().stream().allMatch(ScanChain::isTransparent)
        && chain.operators().stream()
            .noneMatch(each -> hasBloomFilter(each) && each.references().contains((Attribute) key))
        && !table.isBucketed()
        && table.settings().flag(Setting.PUSHDOWN);
  }

  private @Nullable KeySource sourceFor(long shuffled, Match match) {
    if (shuffled < leastShuffled()) {
      return null;
    }
    long most = Math.min(LARGEST_SOURCE, shuffled / WORTHWHILE_RATIO);
    return new KeySource.Finder(query, tables)
        .in(match.side, match.key)
        .filter(source -> source.bytes() <= most)
        .findFirst()
        .orElse(null);
  }

  /** Spark runs equal parts of a plan once, and a filter in one of them would undo that. */
  private boolean isRepeated(LogicalPlan part) {
    return count(query, part) > 1;
  }

  private static int count(LogicalPlan node, LogicalPlan part) {
    return node.getClass() == part.getClass() && node.sameResult(part)
        ? 1
        : Nodes.children(node).stream().mapToInt(child -> count(child, part)).sum();
  }

  private static LogicalPlan filtered(LogicalPlan scan, Expression key, KeySource source) {
    long bits = Math.max(FEWEST_BITS, Math.min(MOST_BITS, source.bytes() / BYTES_PER_BIT));
    Expression keys =
        new BloomFilterAggregate(
                asLong(source.key()),
                new Literal(bits / BITS_PER_EXPECTED_KEY, DataTypes.LongType),
                new Literal(bits, DataTypes.LongType))
            .toAggregateExpression();
    LogicalPlan all =
        SparkRules.pruneColumns(Nodes.aggregate(Terms.alias(keys, "keys"), source.plan()));
    LogicalPlan filter =
        new Filter(new BloomFilterMightContain(Terms.scalar(all), asLong(key)), scan);
    PlanNotes.acted(filter, "reading less", "a Bloom filter on " + ((Attribute) key).name());
    return filter;
  }

  private static Expression asLong(Expression key) {
    return key.dataType() instanceof LongType
        ? key
        : new Cast(key, DataTypes.LongType, Option.empty());
  }
}
