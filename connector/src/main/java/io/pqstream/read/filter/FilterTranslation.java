package io.pqstream.read.filter;

import io.pqstream.prune.Predicate;
import io.pqstream.prune.ValueSet;
import io.pqstream.read.bind.Projection;
import io.pqstream.read.type.TimeRules;
import io.pqstream.spark.filter.FilterParser;
import java.util.List;
import org.apache.spark.sql.sources.Filter;

/** Restates Spark's filters for the leaves and stored values of one file. */
public final class FilterTranslation {
  private final Projection projection;
  private final TimeRules rules;

  private FilterTranslation(Projection projection, TimeRules rules) {
    this.projection = projection;
    this.rules = rules;
  }

  /**
   * Returns a predicate that holds for every row that passes all of the filters. A column that is
   * not requested or not in the file proves nothing, since it may have a default value.
   */
  public static Predicate toPredicate(
      List<Filter> filters, Projection projection, TimeRules rules) {
    return new FilterTranslation(projection, rules)
        .translate(FilterParser.parse(filters, projection.requested()));
  }

  private Predicate translate(Condition condition) {
    if (condition instanceof Condition.All all) {
      return Predicate.and(all.parts().stream().map(this::translate).toList());
    }
    if (condition instanceof Condition.Any any) {
      return Predicate.or(any.parts().stream().map(this::translate).toList());
    }
    if (condition instanceof Condition.Member member) {
      return test(member.column(), member.values(), member.nulls());
    }
    return test(((Condition.Substring) condition).column(), ValueSet.ALL, false);
  }

  private Predicate test(List<String> column, ValueSet values, boolean nulls) {
    Projection.Leaf leaf = projection.leaf(column);
    if (leaf == null || leaf.node().repetitionLevel() > 0) {
      return Predicate.ALWAYS;
    }
    return Predicate.test(leaf.node(), StoredValues.readAs(values, leaf, rules), nulls);
  }
}
