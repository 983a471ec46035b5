package io.pqstream.delta;

import io.pqstream.delta.shim.DeltaFormat;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.task.OutputLayout;
import io.pqstream.spark.task.ReadSpec;
import io.pqstream.spark.v1.FileFunction;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v1.TableLog;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/**
 * Takes the place of Delta's format in a scan that is already planned, and so only reads.
 *
 * <p>A method that takes a {@code Seq} is declared twice, as Scala 2.12 and as 2.13 compile it.
 */
final class StreamingDeltaFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private static final Filter IS_NOT_DELETED = new EqualTo(ScanColumns.IS_DELETED, (byte) 0);

  private final ParquetFileFormat original;

  StreamingDeltaFormat(ParquetFileFormat original) {
    this.original = original;
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType required,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    DeltaFormat delta = new DeltaFormat(original);
    var given = PqStreamFileFormat.toJava(options);
    List<Filter> pushed = ScalaCollections.toJava(filters);
    ScanColumns columns = ScanColumns.of(required);
    OutputLayout layout =
        OutputLayout.of(required, partitionSchema).withFileSchema(delta.physical(columns.stored()));
    // A filter on the flag finds no such field among the stored ones, and so proves nothing.
    ReadSpec spec = ReadSpec.of(spark, given, hadoop, layout, pushed, columns.stored());
    TableLog log = new DeletionVectors(columns, delta.tablePath(), pushed.contains(IS_NOT_DELETED));
    return new FileFunction(spark, spec, required, partitionSchema, given, log);
  }

  /** For Scala 2.13. */
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType dataSchema,
      StructType partitionSchema,
      StructType required,
      scala.collection.immutable.Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return buildReaderWithPartitionValues(
        spark, dataSchema, partitionSchema, required, (Seq<Filter>) filters, options, hadoop);
  }

  @Override
  public boolean isSplitable(SparkSession spark, Map<String, String> options, Path path) {
    return original.isSplitable(spark, options, path);
  }

  /** Delta's include what row tracking needs of each file. */
  @Override
  public Map<String, Function1<PartitionedFile, Object>> fileConstantMetadataExtractors() {
    return original.fileConstantMetadataExtractors();
  }

  /** Names no classes: a column's vector may be ours in one file and Spark's in the next. */
  @Override
  public Option<Seq<String>> vectorTypes(StructType required, StructType partitions, SQLConf conf) {
    return Option.empty();
  }

  @Override
  public String shortName() {
    return PqStreamFileFormat.NAME;
  }

  /** Spark reuses the result of a scan for those that equal it. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StreamingDeltaFormat that && original.equals(that.original);
  }

  @Override
  public int hashCode() {
    return original.hashCode();
  }

  @Override
  public String toString() {
    return PqStreamFileFormat.NAME + " (Delta)";
  }
}
