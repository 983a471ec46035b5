package io.pqstream.spark.extension;

import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.v2.PqStreamScan;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.collection.Seq;

/**
 * Refuses a write that would delete the files that its own query is yet to read. Spark has such a
 * check, but it sees only V1 scans.
 */
public final class OverwriteCheck extends Rule<LogicalPlan> {
  /** Operators that run in the very tasks that read their input. */
  private static final Set<String> PIPELINED = Set.of("WriteFiles", "Project", "Filter", "Union");

  private OverwriteCheck() {}

  /** Adds the check to a session, once. */
  public static void addTo(SparkSession spark) {
    SessionRules.addOnce(spark, new OverwriteCheck());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    SparkInternal.OVERWRITE_CHECK.ifLinked(
        () -> {
          if (plan instanceof InsertIntoHadoopFsRelationCommand write
              && write.mode() == SaveMode.Overwrite
              && !write.dynamicPartitionOverwrite()
              && (insertsIntoItsInput(write) || losesItsInput(write))) {
            throw Unchecked.rethrow(
                QueryCompilationErrors.cannotOverwritePathBeingReadFromError(
                    write.outputPath().toString()));
          }
        });
    return plan;
  }

  /** Spark's own rule, which covers inserts into a table. */
  private static boolean insertsIntoItsInput(InsertIntoHadoopFsRelationCommand write) {
    return write.fileIndex().isDefined()
        && hasScan(write.query(), node -> true, scan -> scan.roots().contains(write.outputPath()));
  }

  /**
   * A write to a path may replace its input, if a shuffle has read that first or a platform's
   * commit protocol puts off the deletion. Otherwise it is certain to destroy the data.
   */
  private boolean losesItsInput(InsertIntoHadoopFsRelationCommand write) {
    Path output = write.outputPath();
    return write.staticPartitions().isEmpty()
        && conf().fileCommitProtocolClass().startsWith("org.apache.spark.")
        && hasScan(write.query(), OverwriteCheck::isPipelined, scan -> scan.readsUnder(output));
  }

  private static boolean isPipelined(LogicalPlan node) {
    return node instanceof Sort sort ? !sort.global() : PIPELINED.contains(node.nodeName());
  }

  private static boolean hasScan(
      LogicalPlan node, Predicate<LogicalPlan> through, Predicate<PqStreamScan> wanted) {
    if (node instanceof DataSourceV2ScanRelation relation) {
      return relation.scan() instanceof PqStreamScan scan && wanted.test(scan);
    }
    List<LogicalPlan> children =
        ScalaCollections.toJava(ByName.<Seq<LogicalPlan>>call(node, "children"));
    return through.test(node)
        && children.stream().anyMatch(child -> hasScan(child, through, wanted));
  }
}
