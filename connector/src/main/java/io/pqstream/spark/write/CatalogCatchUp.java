package io.pqstream.spark.write;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.jspecify.annotations.Nullable;

/**
 * Spark updates its catalog and caches after a commit, and skips that if the commit throws. This
 * does it for a write whose data is committed and which must throw all the same.
 */
final class CatalogCatchUp {
  private CatalogCatchUp() {}

  /** Catches up with the running write, and returns {@code failure} with what is left to do. */
  static IOException before(IOException failure, SparkSession spark, Path output) {
    try {
      CatalogTable table = tableBeingWritten(spark);
      if (table == null) {
        spark.catalog().refreshByPath(output.toString());
        return failure;
      }
      String name = table.identifier().quotedString();
      spark.catalog().refreshTable(name);
      if (table.partitionSchema().isEmpty() || !table.tracksPartitionsInCatalog()) {
        return failure;
      }
      // A repair would also bring back partitions dropped from an external table, whose files stay.
      if (table.tableType().equals(CatalogTableType.MANAGED())) {
        spark.sql("MSCK REPAIR TABLE " + name + " SYNC PARTITIONS");
        return failure;
      }
      return withAdvice(failure, "Add any new partitions with MSCK REPAIR TABLE " + name + ".");
    } catch (Exception | LinkageError e) {
      failure.addSuppressed(e);
      return withAdvice(
          failure,
          "A table on this folder needs REFRESH TABLE, or MSCK REPAIR TABLE if it has partitions.");
    }
  }

  private static @Nullable CatalogTable tableBeingWritten(SparkSession spark) {
    String execution = spark.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return SQLExecution.getQueryExecution(Long.parseLong(execution)).analyzed()
                instanceof InsertIntoHadoopFsRelationCommand write
            && write.catalogTable().isDefined()
        ? write.catalogTable().get()
        : null;
  }

  private static IOException withAdvice(IOException failure, String advice) {
    return new IOException(failure.getMessage() + "\n" + advice, failure);
  }
}
