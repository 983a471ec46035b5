package io.pqstream.spark.plan.copy;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.shim.Commands;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.write.WritePreparation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.AppendDataExec;
import org.apache.spark.sql.execution.datasources.v2.OverwriteByExpressionExec;
import org.apache.spark.sql.execution.datasources.v2.OverwritePartitionsDynamicExec;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A write that hands each row, as it comes, to what is or may be pqstream's writer.
 *
 * @param stored the columns of the files
 * @param places for each column of the rows its place among those, or -1 if Spark or the table's
 *     library needs its values too
 * @param takesRowsAsGiven false where Spark copies the stored columns of each row on its way
 * @param files null where only the task learns which writer it has
 */
record PlannedWrite(
    StructType stored,
    List<Integer> places,
    boolean takesRowsAsGiven,
    WritePreparation.@Nullable Preview files) {
  private static final String CONCURRENT_WRITERS = "spark.sql.maxConcurrentOutputFileWriters";

  /** Returns the node that takes the rows, if a plan is a kind of write that may be such. */
  static @Nullable SparkPlan consumerIn(SparkPlan plan) {
    if (plan instanceof DataWritingCommandExec command) {
      return command.child() instanceof WriteFilesExec files ? files : null;
    }
    return plan instanceof AppendDataExec
            || plan instanceof OverwriteByExpressionExec
            || plan instanceof OverwritePartitionsDynamicExec
        ? plan
        : null;
  }

  /**
   * Takes a plan that has a {@linkplain #consumerIn consumer}. Returns null for any other write.
   */
  static @Nullable PlannedWrite of(SparkPlan plan, SparkSession spark, ScannedTables tables) {
    if (plan instanceof DataWritingCommandExec command) {
      return command.cmd() instanceof InsertIntoHadoopFsRelationCommand write
              && write.fileFormat() instanceof PqStreamFileFormat
          ? ofFolder(write, spark)
          : null;
    }
    Set<String> inspected =
        plan.logicalLink().isDefined() ? tables.inspectedBy(plan.logicalLink().get()) : null;
    return inspected == null || !tables.isOn(Setting.COPY_COLUMNS)
        ? null
        : ofTable(Nodes.children(plan).get(0).schema(), inspected);
  }

  static PlannedWrite ofTable(StructType stored, Set<String> inspected) {
    return new PlannedWrite(
        stored, places(stored, stored, inspected), /* takesRowsAsGiven= */ true, null);
  }

  private static @Nullable PlannedWrite ofFolder(
      InsertIntoHadoopFsRelationCommand write, SparkSession spark) {
    Map<String, String> options = PqStreamFileFormat.toJava(write.options());
    boolean isOneFolder =
        Commands.partitionColumns(write).isEmpty() && write.bucketSpec().isEmpty();
    // Concurrent writers may sort the rows that are left.
    if (!PqStreamOptions.isOn(Setting.COPY_COLUMNS, spark, options)
        || !(isOneFolder || spark.conf().get(CONCURRENT_WRITERS).strip().equals("0"))) {
      return null;
    }
    StructType stored = Commands.stored(write);
    WritePreparation.Preview preview;
    try {
      preview = WritePreparation.preview(spark, options, stored);
    } catch (Exception refusal) {
      // It is refused in its own time, if it runs at all.
      return null;
    }
    return preview == null
        ? null
        : new PlannedWrite(
            stored,
            places(Commands.given(write), stored, Commands.bucketColumns(write)),
            isOneFolder,
            preview);
  }

  private static List<Integer> places(StructType given, StructType stored, Set<String> inspected) {
    List<String> names = List.of(stored.fieldNames());
    return Stream.of(given.fieldNames())
        .map(
            name ->
                inspected.stream().anyMatch(name::equalsIgnoreCase)
                        || names.indexOf(name) != names.lastIndexOf(name)
                    ? -1
                    : names.indexOf(name))
        .toList();
  }
}
