package io.pqstream.spark.extension;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.PqStreamFileFormat;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import scala.runtime.AbstractPartialFunction;

/**
 * Gives the relations that Spark's own Parquet format would read to ours. It is a rule of the
 * optimizer, so analysed plans, and with them views, the cache's keys and the targets of writes,
 * stay as they were.
 */
public final class ReplaceParquet extends Rule<LogicalPlan> {
  /** Spark's format equals ours, and a rule's result is dropped if it equals what it replaces. */
  private static final String MARK = "pqstream.replacesParquet";

  private final SparkSession spark;

  private ReplaceParquet(SparkSession spark) {
    this.spark = spark;
  }

  /** Adds the rule to sessions that are yet to be built. */
  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectOptimizerRule(ReplaceParquet::new);
  }

  /** Adds the rule to a running session, once. */
  public static void addTo(SparkSession spark) {
    SessionRules.addOnce(spark, new ReplaceParquet(spark));
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // Dynamic pruning and runtime filters copy parts of the plan into subqueries before a running
    // session's rules see it. Spark prunes only if the copy still equals the original.
    return SparkInternal.PLAN_REWRITING.orElse(
        () -> plan.transformDownWithSubqueries(new Replacement()), () -> plan);
  }

  private final class Replacement extends AbstractPartialFunction<LogicalPlan, LogicalPlan> {
    @Override
    public boolean isDefinedAt(LogicalPlan node) {
      // Subclasses, such as Delta's with its deletion vectors, read more than plain Parquet.
      return node instanceof LogicalRelation logical
          && logical.relation() instanceof HadoopFsRelation files
          && files.fileFormat().getClass() == ParquetFileFormat.class
          && PqStreamOptions.replacesParquet(session(), PqStreamFileFormat.toJava(files.options()))
          && SparkInternal.FILE_FORMAT.missingMember() == null;
    }

    @Override
    public <A extends LogicalPlan, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
      @SuppressWarnings("unchecked")
      B result = isDefinedAt(node) ? (B) replace((LogicalRelation) node) : otherwise.apply(node);
      return result;
    }
  }

  /** A stream runs in a clone of its session, which shares the rules that were added to that. */
  private SparkSession session() {
    scala.Option<SparkSession> active = SparkSession.getActiveSession();
    return active.isDefined() ? active.get() : spark;
  }

  private static LogicalPlan replace(LogicalRelation node) {
    FormatLists.joinParquet();
    HadoopFsRelation files = (HadoopFsRelation) node.relation();
    // The node has more fields in later versions, and the relation is the first in all.
    Object[] fields = new Object[node.productArity()];
    Arrays.setAll(fields, node::productElement);
    fields[0] =
        files.copy(
            files.location(),
            files.partitionSchema(),
            files.dataSchema(),
            files.bucketSpec(),
            new PqStreamFileFormat(),
            ScalaCollections.with(files.options(), MARK, "true"),
            files.sparkSession());
    return node.makeCopy(fields);
  }
}
