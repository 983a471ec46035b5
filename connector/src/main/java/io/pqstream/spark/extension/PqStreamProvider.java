package io.pqstream.spark.extension;

import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v2.PqStreamTable;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetDataSourceV2;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * What {@code format("pqstream")} names. Spark gives DataFrame reads to its table, and SQL paths,
 * catalog tables, streams and writes to its V1 format. It extends Parquet's provider, of which it
 * uses nothing, because {@code ALTER TABLE ADD COLUMNS} accepts no others.
 *
 * <p>Spark instantiates every provider whenever it looks for any, so one that failed to load would
 * break {@code parquet} too. Keep this class thin.
 */
public final class PqStreamProvider extends ParquetDataSourceV2 {
  /** The name of the format. */
  public static final String NAME = "pqstream";

  /** Spark asks for the schema and then for the table, and the files should be listed once. */
  private @Nullable Table loaded;

  /** Called by the service loader. */
  public PqStreamProvider() {
    try {
      FormatLists.joinParquet();
    } catch (LinkageError | RuntimeException ignored) {
      // The format works without those two features, and the other formats must.
    }
  }

  @Override
  public String shortName() {
    return NAME;
  }

  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    return SparkInternal.FILE_FORMAT.require(() -> PqStreamFileFormat.class);
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    PqStreamTable table = PqStreamTable.load(options.asCaseSensitiveMap(), null);
    loaded = table;
    return table.listing().schema();
  }

  @Override
  public Transform[] inferPartitioning(CaseInsensitiveStringMap options) {
    return new Transform[0];
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return loaded != null ? loaded : PqStreamTable.load(options, schema);
  }

  @Override
  public Table getTable(CaseInsensitiveStringMap options) {
    return PqStreamTable.load(options.asCaseSensitiveMap(), null);
  }

  @Override
  public Table getTable(CaseInsensitiveStringMap options, StructType schema) {
    return PqStreamTable.load(options.asCaseSensitiveMap(), schema);
  }
}
