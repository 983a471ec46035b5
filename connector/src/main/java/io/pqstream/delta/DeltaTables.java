package io.pqstream.delta;

import io.pqstream.delta.shim.DeltaFormat;
import io.pqstream.delta.shim.DeltaLibrary;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.ScannedFiles;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.task.ScanHints;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v1.StreamingFormat;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.jspecify.annotations.Nullable;

/** Shows the rules the Delta tables that pqstream serves, once Delta has chosen their files. */
final class DeltaTables implements TableFormat {
  @Override
  public void inject(SparkSessionExtensions extensions) {
    if (SparkInternal.SCAN_REWRITING.isLinked()) {
      Set<String> logged = ConcurrentHashMap.newKeySet();
      extensions.injectColumnar(spark -> new ReplaceDeltaReader(spark, logged));
      // An adaptive plan runs columnar rules only as each stage starts, too late for explain.
      extensions.injectQueryStagePrepRule(
          spark -> new ReplaceDeltaReader(spark, logged).preColumnarTransitions());
    }
  }

  @Override
  public @Nullable ScannedTable find(SparkSession spark, LogicalPlan leaf) {
    if (!(leaf instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files)) {
      return null;
    }
    DeltaFormat format = new DeltaFormat(files.fileFormat());
    boolean served =
        DeltaFormat.resembles(format.format())
            && DeltaLibrary.hasChosenFiles(files.location())
            && PqStreamOptions.isOn(
                Setting.DELTA, spark, PqStreamFileFormat.toJava(files.options()))
            && new ReplaceDeltaReader(spark, Set.of()).whyNotServed(format) == null;
    return served ? new ScannedFiles(spark, files, format::physical) : null;
  }

  @Override
  public @Nullable StreamingFormat streaming(FileFormat planned) {
    return DeltaFormat.resembles(planned)
        ? new StreamingDeltaFormat((ParquetFileFormat) planned, ScanHints.NONE)
        : null;
  }
}
