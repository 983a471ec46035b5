package io.pqstream.spark.large;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** A leaf of a plan whose large values can be read apart from its scan. */
public interface Fetchable {
  /** Returns null for a node that is no such leaf. */
  @FunctionalInterface
  interface Finder {
    @Nullable Fetchable find(LogicalPlan node);
  }

  /** Returns the bytes for each row of each large column, by its name in the plan. */
  Map<String, Long> largeColumns();

  /** Tells whether, within a query, a second read finds all the rows that the scan found. */
  boolean canReadTwice(LogicalPlan query);

  /**
   * Returns the fields of a row's reference, or null if the leaf cannot give them. The first three
   * are the file's path, the row's index in it, and a number that tells the file's splits apart.
   * Any others are for the {@link ValueReader}.
   *
   * @param metadata the leaf's metadata columns, by name
   */
  @Nullable List<Expression> reference(Map<String, Attribute> metadata);

  /** Returns about the most bytes that must be passed to reach one value, if that is known. */
  OptionalLong largestPage();

  /** Returns the size of all its files. */
  long bytes();

  ValueSource values(List<String> columns);
}
