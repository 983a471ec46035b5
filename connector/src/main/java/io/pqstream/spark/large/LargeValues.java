package io.pqstream.spark.large;

import io.pqstream.spark.shim.SparkInternal;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Gives a session the rules of this package, which share what they learn of its relations. */
public final class LargeValues extends Rule<LogicalPlan> {
  private final OutlineValues outlines;
  private final HonestSizes sizes;
  private final DeferLargeColumns deferring;

  private LargeValues(SparkSession spark, TableFormat tables, Fetchable.Finder others) {
    LargeColumns survey = new LargeColumns(spark, tables);
    this.outlines = new OutlineValues(spark, survey);
    this.sizes = new HonestSizes(spark, survey);
    this.deferring =
        new DeferLargeColumns(
            spark,
            node -> {
              ParquetRelation relation = survey.relation(node);
              return relation == null
                  ? others.find(node)
                  : new FetchableFiles(relation, survey, spark);
            });
  }

  /** The rules run once, after Spark has moved filters and before it builds the scans. */
  public static void inject(
      SparkSessionExtensions extensions,
      TableFormat tables,
      Function<SparkSession, Fetchable.Finder> others) {
    if (SparkInternal.LARGE_VALUES.isLinked()) {
      extensions.injectPreCBORule(spark -> new LargeValues(spark, tables, others.apply(spark)));
      extensions.injectPlannerStrategy(spark -> new LateFetch.Strategy());
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return deferring.apply(sizes.apply(outlines.apply(plan)));
  }
}
