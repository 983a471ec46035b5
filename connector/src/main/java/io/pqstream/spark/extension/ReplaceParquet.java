package io.pqstream.spark.extension;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.NameFolder;
import io.pqstream.spark.v1.PqStreamFileFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/**
 * Gives the relations that Spark's own Parquet format would read to ours. It is a rule of the
 * optimizer, so analysed plans, and with them views, the cache's keys and the targets of writes,
 * stay as they were.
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
    return Plans.rewrite(plan, this::replace);
  }

  private LogicalPlan replace(LogicalPlan node) {
    // Subclasses, such as Delta's with its deletion vectors, read more than plain Parquet.
    if (node instanceof LogicalRelation logical
        && logical.relation() instanceof HadoopFsRelation files
        && files.fileFormat().getClass() == ParquetFileFormat.class
        && !isDeltaLog(files)
        && PqStreamOptions.isOn(
            Setting.REPLACE_PARQUET, session(), PqStreamFileFormat.toJava(files.options()))
        && SparkInternal.FILE_FORMAT.isLinked()) {
      Sessions.joinFormatLists(session());
      var marked = ScalaCollections.with(NameFolder.optionsWithPath(files), MARK, "true");
      return Plans.withFirstFields(
          node, Plans.copy(files, files.dataSchema(), new PqStreamFileFormat(), marked));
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
