package io.pqstream.spark.plan.pushdown;

import io.pqstream.spark.shim.Nodes;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;

/** What the rules that narrow a join's input know of its two sides. */
final class JoinSides {
  static final int LEFT = 0;
  static final int RIGHT = 1;
  static final int NEITHER = -1;

  private JoinSides() {}

  /** Returns the side that has all the columns of an expression. */
  static int having(Join join, Expression key) {
    return key.references().subsetOf(join.left().outputSet())
        ? LEFT
        : key.references().subsetOf(join.right().outputSet()) ? RIGHT : NEITHER;
  }

  /** Tells whether each row of a side is joined on its own, so that the other may be broadcast. */
  static boolean streams(Join join, int side) {
    Object type = join.joinType();
    return type instanceof InnerLike
        || (side == RIGHT
            ? type instanceof RightOuter$
            : type instanceof LeftOuter$ || type instanceof LeftSemi$ || type instanceof LeftAnti$);
  }

  /** Tells whether a row of a side that matches none of the other has no part in the result. */
  static boolean dropsUnmatched(Join join, int side) {
    return streams(join, 1 - side) || join.joinType() instanceof LeftSemi$;
  }

  /** Returns the keys of a side, of which those that are only widened are as the side has them. */
  static List<Expression> keys(Join join, int side) {
    return Nodes.keys(join, side).stream().map(JoinSides::withoutWidening).toList();
  }

  static Expression withoutWidening(Expression key) {
    return key instanceof Cast cast
            && cast.dataType() instanceof IntegralType
            && cast.child().dataType() instanceof IntegralType
            && cast.child().dataType().defaultSize() <= cast.dataType().defaultSize()
        ? cast.child()
        : key;
  }

  static boolean isDeterministic(Join join) {
    return join.condition().isEmpty() || join.condition().get().deterministic();
  }

  /** Guesses as Spark's planner will choose. A wrong guess only costs time. */
  static int broadcast(Join join) {
    List<LogicalPlan> sides = Nodes.children(join);
    List<Integer> possible =
        Stream.of(RIGHT, LEFT).filter(side -> streams(join, 1 - side)).toList();
    boolean hinted = possible.stream().anyMatch(side -> isHinted(join, side));
    return possible.stream()
        .filter(
            side ->
                hinted
                    ? isHinted(join, side)
                    : size(sides.get(side)) <= SQLConf.get().autoBroadcastJoinThreshold())
        .min(Comparator.comparingLong(side -> size(sides.get(side))))
        .orElse(NEITHER);
  }

  static boolean isHinted(Join join, int side) {
    Option<HintInfo> hint = side == LEFT ? join.hint().leftHint() : join.hint().rightHint();
    return hint.isDefined() && hint.get().strategy().contains(BROADCAST$.MODULE$);
  }

  static long size(LogicalPlan plan) {
    return (long) plan.stats().sizeInBytes().doubleValue();
  }
}
