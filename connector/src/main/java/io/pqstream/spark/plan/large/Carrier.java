package io.pqstream.spark.plan.large;

import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A part of a plan, rewritten to give twins beside some columns or in their place.
 *
 * @param original the part as Spark made it
 * @param plan has exactly the original's columns if there are no twins
 * @param gains whether any operator in it was spared a value
 */
record Carrier(LogicalPlan original, LogicalPlan plan, Twins twins, boolean gains) {
  static Carrier of(LogicalPlan untouched) {
    return new Carrier(untouched, untouched, Twins.NONE, false);
  }

  /**
   * Returns a plan with the original's columns, which is the original unless something is gained.
   */
  LogicalPlan settle() {
    return settle(/* mayShuffle= */ true);
  }

  /** Takes {@link FetchPlan#mayShuffle}. */
  LogicalPlan settle(boolean mayShuffle) {
    if (!gains) {
      return original;
    }
    List<Attribute> columns = Nodes.output(original);
    return twins.isEmpty()
        ? plan
        : Nodes.project(columns, fetch(columns, Map.of(), mayShuffle).plan);
  }

  /**
   * Returns this with more at hand.
   *
   * @param columns the values that are needed
   * @param results what else is made of references, by the column that it goes to
   */
  Carrier fetch(Collection<Attribute> columns, Map<Attribute, Twin> results, boolean mayShuffle) {
    Map<Attribute, Twin> wanted = new LinkedHashMap<>(results);
    Map<ExprId, Twin> after = new HashMap<>(twins.byColumn());
    for (Attribute column : columns) {
      Twin twin = twins.of(column);
      if (twin != null && !twin.isAtHand()) {
        wanted.put(column, twin);
        after.put(column.exprId(), twin.atHand(true));
      }
    }
    return wanted.isEmpty()
        ? this
        : new Carrier(original, LateFetch.of(wanted, mayShuffle, plan), new Twins(after), gains);
  }

  /** Returns this without the values that are likely to have a page each. */
  Carrier withoutPagedValues() {
    List<Attribute> kept = Nodes.output(plan);
    kept.removeIf(
        column -> {
          Twin twin = twins.of(column);
          return twin != null
              && twin.shape().hasSeekableValues()
              && new FetchPlan(List.of(twin.shape()), true).bytesPerRow() >= Parking.LEAST_BYTES;
        });
    return keepOnly(Terms.setOf(kept), List.of());
  }

  /** Returns this with some results added, and without the values that are at hand but not kept. */
  Carrier keepOnly(AttributeSet kept, List<NamedExpression> results) {
    Map<ExprId, Twin> after = new HashMap<>(twins.byColumn());
    List<NamedExpression> columns = new ArrayList<>(results);
    boolean drops = false;
    for (Attribute column : Nodes.output(plan)) {
      Twin twin = twins.of(column);
      if (twin == null || kept.contains(column)) {
        columns.add(column);
      } else {
        after.put(column.exprId(), twin.atHand(false));
        drops = true;
      }
    }
    return drops || !results.isEmpty()
        ? new Carrier(original, Nodes.project(columns, plan), new Twins(after), gains || drops)
        : this;
  }
}
