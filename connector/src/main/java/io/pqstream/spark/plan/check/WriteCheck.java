package io.pqstream.spark.plan.check;

import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.parquet.ParquetSwitch;
import io.pqstream.spark.plan.parquet.ReplaceWriter;
import io.pqstream.spark.shim.Commands;
import io.pqstream.spark.shim.Commands.SaveAsTable;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v2.PqStreamScan;
import io.pqstream.spark.write.WritePreparation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Refuses a write before it deletes or creates anything. Spark shows a format its options only
 * after it has deleted the old files, and lets a query delete its own input. It is a strategy that
 * plans nothing, since only those see the final plan, in the session that runs it.
 */
public final class WriteCheck extends SparkStrategy {
  /** A session may have this twice, and adaptive execution plans a write again after each stage. */
  private static final TreeNodeTag<Boolean> PASSED = new TreeNodeTag<>("pqstream.writeChecked");

  private final boolean fromExtension;

  /** A session that started with the switch keeps this check even if no other rule links. */
  public WriteCheck(boolean fromExtension) {
    this.fromExtension = fromExtension;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Command && plan.getTagValue(PASSED).isEmpty()) {
      check(SparkSession.active(), plan);
      plan.setTagValue(PASSED, true);
    }
    return ScalaCollections.toScala(List.of());
  }

  private void check(SparkSession spark, LogicalPlan plan) {
    SaveAsTable save = SaveAsTable.of(plan);
    if (plan instanceof CreateDataSourceTableCommand create) {
      checkOptions(spark, create.table());
    } else if (plan instanceof CreateDataSourceTableAsSelectCommand create) {
      checkOptions(spark, create.table());
    } else if (plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.mode() == SaveMode.Overwrite) {
      checkOverwrite(spark, write);
    } else if (save != null && save.mode() == SaveMode.Overwrite) {
      checkReplacement(spark, save);
    }
  }

  private static void checkOptions(SparkSession spark, CatalogTable table) {
    if (table.provider().exists(PqStreamFileFormat.NAME::equalsIgnoreCase)) {
      WritePreparation.checkOptions(spark, PqStreamFileFormat.toJava(table.storage().properties()));
    }
  }

  private void checkOverwrite(SparkSession spark, InsertIntoHadoopFsRelationCommand write) {
    boolean ours = write.fileFormat() instanceof PqStreamFileFormat;
    boolean switched =
        ParquetSwitch.isPlainParquet(write.fileFormat()) && isSwitched(spark, write.options());
    if (!write.dynamicPartitionOverwrite()
        && !write.ifPartitionNotExists()
        && !defersDeletion(spark)
        && (ours || switched || Plans.anywhere(write.query(), WriteCheck::isOurScan))) {
      Inputs inputs = new Inputs(spark, deletedBy(spark, write));
      // Spark never lets an insert into a table replace its input.
      if (inputs.areReadBy(write.query())
          && (write.fileIndex().isDefined() || !inputs.areReadBeforeWriting(write.query()))) {
        throw refusal(write.outputPath());
      }
    }
    if (ours) {
      checkWriter(
          spark, write.options(), Commands.stored(write), write.dynamicPartitionOverwrite());
    } else if (switched) {
      checkSparksOptions(spark, write.options());
    }
  }

  private void checkReplacement(SparkSession spark, SaveAsTable save) {
    CatalogTable table = save.table();
    SessionCatalog catalog = spark.sessionState().catalog();
    var options = table.storage().properties();
    boolean ours = table.provider().exists(PqStreamFileFormat.NAME::equalsIgnoreCase);
    boolean switched =
        table.provider().exists("parquet"::equalsIgnoreCase) && isSwitched(spark, options);
    if (!ours && !switched) {
      return;
    }
    CatalogTable old;
    try {
      old = catalog.getTableMetadata(table.identifier());
    } catch (AnalysisException nothingToDrop) {
      return;
    }
    StructType stored = save.stored();
    if (ours) {
      checkWriter(spark, options, stored, /* dynamicOverwrite= */ false);
    } else if (ReplaceWriter.tryOut(spark, options, stored, /* dynamicOverwrite= */ false)
        != null) {
      checkSparksOptions(spark, options);
    }
    List<Path> deleted =
        Stream.of(old, table)
            .filter(each -> each.storage().locationUri().isDefined())
            .filter(
                each -> each.equals(table) || each.tableType().equals(CatalogTableType.MANAGED()))
            .map(each -> qualified(spark, new Path(each.location())))
            .toList();
    if (deleted.isEmpty()) {
      return;
    }
    LogicalPlan query =
        spark.sessionState().executePlan(save.query(), CommandExecutionMode.SKIP()).optimizedPlan();
    if (new Inputs(spark, deleted).areReadBy(query)) {
      throw query.exists(
              node ->
                  node instanceof LogicalRelation read
                      && read.catalogTable()
                          .exists(source -> source.identifier().equals(old.identifier())))
          ? Unchecked.rethrow(
              QueryCompilationErrors.cannotOverwriteTableThatIsBeingReadFromError(old.identifier()))
          : refusal(deleted.get(0));
    }
  }

  private boolean isSwitched(
      SparkSession spark, scala.collection.immutable.Map<String, String> options) {
    return (fromExtension || ParquetSwitch.isIn(spark))
        && PqStreamOptions.isOn(Setting.REPLACE_PARQUET, spark, PqStreamFileFormat.toJava(options));
  }

  /** Databricks' own protocol deletes the old files when it commits the new ones. */
  private static boolean defersDeletion(SparkSession spark) {
    return spark.sessionState().conf().fileCommitProtocolClass().startsWith("com.databricks.");
  }

  private static boolean isOurScan(LogicalPlan node) {
    if (node instanceof DataSourceV2ScanRelation relation) {
      return relation.scan() instanceof PqStreamScan;
    }
    return node instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof PqStreamFileFormat;
  }

  /**
   * Returns the folder of the partitions that a write replaces, and any that a catalog puts
   * elsewhere.
   */
  private static List<Path> deletedBy(SparkSession spark, InsertIntoHadoopFsRelationCommand write) {
    Map<String, String> fixed = ScalaCollections.toJava(write.staticPartitions());
    Path folder = write.outputPath();
    for (Attribute column : Commands.partitionColumns(write)) {
      if (fixed.containsKey(column.name())) {
        folder =
            folder.suffix(
                "/"
                    + ExternalCatalogUtils.getPartitionPathString(
                        column.name(), fixed.get(column.name())));
      }
    }
    List<Path> deleted = new ArrayList<>(List.of(folder));
    Commands.partitionsReplaced(spark, write).stream()
        .filter(place -> !place.toString().startsWith(deleted.get(0) + "/"))
        .forEach(deleted::add);
    return deleted.stream().map(path -> qualified(spark, path)).toList();
  }

  private static Path qualified(SparkSession spark, Path path) {
    try {
      return path.toUri().getScheme() != null
          ? path
          : path.getFileSystem(HadoopConfigurations.of(spark, Map.of())).makeQualified(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static RuntimeException refusal(Path path) {
    return Unchecked.rethrow(
        QueryCompilationErrors.cannotOverwritePathBeingReadFromError(path.toString()));
  }

  private static void checkWriter(
      SparkSession spark,
      scala.collection.immutable.Map<String, String> options,
      StructType stored,
      boolean dynamicOverwrite) {
    for (StructField field : stored.fields()) {
      if (!new PqStreamFileFormat().supportDataType(field.dataType())) {
        throw Unchecked.rethrow(
            QueryCompilationErrors.dataTypeUnsupportedByDataSourceError(
                PqStreamFileFormat.NAME, field));
      }
    }
    WritePreparation.check(spark, PqStreamFileFormat.toJava(options), stored, dynamicOverwrite);
  }

  /** Spark's writer refuses an unknown codec here, in its own words. */
  private static void checkSparksOptions(
      SparkSession spark, scala.collection.immutable.Map<String, String> options) {
    new ParquetOptions(options, spark.sessionState().conf()).compressionCodecClassName();
  }
}
