package io.pqstream.spark.plan.parquet;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.FormatLists;
import io.pqstream.spark.v1.NameFolder;
import io.pqstream.spark.v1.PqStreamFileFormat;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Gives the relations that Spark's own Parquet format would read to ours, and its commands to
 * {@link ReplaceWriter} and {@link ReplaceInference}. It is a rule of the optimizer, so analysed
 * plans, and with them views and the cache's keys, stay as they were, and tables keep their
 * provider.
 */
public final class ReplaceParquet extends Rule<LogicalPlan> {
  /** Spark's format equals ours, and a rule's result is dropped if it equals what it replaces. */
  private static final String MARK = "pqstream.replacesParquet";

  private final SparkSession spark;

  public ReplaceParquet(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // Dynamic pruning and runtime filters copy parts of the plan into subqueries before a running
    // session's rules see it. Spark prunes only if the copy still equals the original.
    if (!Plans.anywhere(plan, ReplaceParquet::mayChange)) {
      return plan;
    }
    Map<String, String> settings = PqStreamOptions.ownSettings(session());
    LogicalPlan replaced = Plans.rewrite(plan, node -> replace(node, settings));
    if (!replaced.fastEquals(plan)) {
      FormatLists.join(session());
    }
    return replaced;
  }

  /** The optimizer comes here many times for each query, and mostly finds nothing left to do. */
  private static boolean mayChange(LogicalPlan node) {
    return node instanceof Command
        || (node instanceof LogicalRelation logical
            && logical.relation() instanceof HadoopFsRelation files
            && ParquetSwitch.isPlainParquet(files.fileFormat()));
  }

  private LogicalPlan replace(LogicalPlan node, Map<String, String> settings) {
    if (node instanceof Command && SparkInternal.COMMAND_REWRITING.isLinked()) {
      return node instanceof InsertIntoHadoopFsRelationCommand write
          ? ReplaceWriter.inCommand(session(), write)
          : ReplaceInference.inCommand(session(), node);
    }
    if (node instanceof LogicalRelation logical
        && logical.relation() instanceof HadoopFsRelation files
        && ParquetSwitch.isPlainParquet(files.fileFormat())
        && !isDeltaLog(files)
        && ParquetSwitch.isOn(settings, PqStreamFileFormat.toJava(files.options()))) {
      var marked = ScalaCollections.with(NameFolder.optionsWithPath(files), MARK, "true");
      return Nodes.withRelation(
          logical, Plans.copy(files, files.dataSchema(), new PqStreamFileFormat(), marked));
    }
    return node;
  }

  /** Delta's transactions stay its own, and it lists some checkpoints with times from its log. */
  private static boolean isDeltaLog(HadoopFsRelation files) {
    return files.location().getClass().getName().endsWith(".DeltaLogFileIndex");
  }

  /** A stream runs in a clone of its session, which shares the rules that were added to that. */
  private SparkSession session() {
    return SparkSession.getActiveSession().getOrElse(() -> spark);
  }
}
