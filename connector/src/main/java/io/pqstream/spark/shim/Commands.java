package io.pqstream.spark.shim;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/** Reads and changes Spark's commands, and its reads of paths that are not yet resolved. */
public final class Commands {
  /** What {@code saveAsTable} plans from Spark 4.1 on. Before that, it acts without a plan. */
  public record SaveAsTable(CatalogTable table, SaveMode mode, LogicalPlan query) {
    /** Returns null for any other node. */
    public static @Nullable SaveAsTable of(LogicalPlan node) {
      return node.nodeName().equals("SaveAsV1TableCommand")
          ? new SaveAsTable(
              ByName.call(node, "tableDesc"), ByName.call(node, "mode"), ByName.call(node, "query"))
          : null;
    }

    /** Returns the columns that the table's files will hold. */
    public StructType stored() {
      return without(query.schema(), ScalaCollections.list(table, "partitionColumnNames"));
    }
  }

  /** What a reader's {@code load} plans from Spark 4 on. */
  public record Load(
      LogicalPlan node, String format, boolean hasSchema, Map<String, String> options) {
    /** Returns null for any other node. */
    public static @Nullable Load of(LogicalPlan node) {
      return node.nodeName().equals("UnresolvedDataSource")
          ? new Load(
              node,
              ByName.call(node, "format"),
              ByName.<Option<?>>call(node, "userSpecifiedSchema").isDefined(),
              ByName.call(node, "options"))
          : null;
    }

    public LogicalPlan withFormat(String other) {
      return Plans.withFirstFields(node, other);
    }
  }

  private Commands() {}

  public static List<Attribute> partitionColumns(InsertIntoHadoopFsRelationCommand write) {
    return ScalaCollections.list(write, "partitionColumns");
  }

  /** Returns the columns of a write's rows, under the names that it gives them. */
  public static StructType given(InsertIntoHadoopFsRelationCommand write) {
    return schemaOf(ScalaCollections.list(write, "outputColumns"));
  }

  /** Returns the columns that a write's files will hold. */
  public static StructType stored(InsertIntoHadoopFsRelationCommand write) {
    Set<ExprId> partitions =
        partitionColumns(write).stream().map(Attribute::exprId).collect(Collectors.toSet());
    List<Attribute> columns = ScalaCollections.list(write, "outputColumns");
    columns.removeIf(column -> partitions.contains(column.exprId()));
    return schemaOf(columns);
  }

  static StructType schemaOf(List<Attribute> columns) {
    return new StructType(
        columns.stream()
            .map(
                column ->
                    new StructField(
                        column.name(), column.dataType(), column.nullable(), column.metadata()))
            .toArray(StructField[]::new));
  }

  public static Set<String> bucketColumns(InsertIntoHadoopFsRelationCommand write) {
    return write.bucketSpec().isEmpty()
        ? Set.of()
        : Set.copyOf(ScalaCollections.<String>list(write.bucketSpec().get(), "bucketColumnNames"));
  }

  public static StructType without(StructType columns, List<String> partitions) {
    return new StructType(
        Stream.of(columns.fields())
            .filter(field -> partitions.stream().noneMatch(field.name()::equalsIgnoreCase))
            .toArray(StructField[]::new));
  }

  /** Returns where a catalog has the partitions that a write into its table replaces. */
  public static List<Path> partitionsReplaced(
      SparkSession spark, InsertIntoHadoopFsRelationCommand write) {
    if (!write
        .catalogTable()
        .exists(
            table -> table.tracksPartitionsInCatalog() && table.partitionSchema().length() > 0)) {
      return List.of();
    }
    Seq<CatalogTablePartition> partitions =
        ByName.call(
            spark.sessionState().catalog(),
            "listPartitions",
            write.catalogTable().get().identifier(),
            Option.apply(write.staticPartitions()));
    return ScalaCollections.toJava(partitions).stream()
        .map(partition -> new Path(partition.location()))
        .toList();
  }

  public static LogicalPlan withFormat(
      InsertIntoHadoopFsRelationCommand write, FileFormat format, Map<String, String> options) {
    return Plans.<LogicalPlan>withFirstFields(
        write,
        write.outputPath(),
        write.staticPartitions(),
        write.ifPartitionNotExists(),
        ByName.call(write, "partitionColumns"),
        write.bucketSpec(),
        format,
        options);
  }

  public static LogicalPlan withFormat(CreateTempViewUsing view, String format) {
    return Plans.<LogicalPlan>withFirstFields(
        view, view.tableIdent(), view.userSpecifiedSchema(), view.replace(), view.global(), format);
  }

  public static LogicalPlan withSchema(
      CreateDataSourceTableCommand create, StructType columns, List<String> partitions) {
    Object[] fields = Plans.fields(create.table());
    int schema = List.of(fields).indexOf(create.table().schema());
    fields[schema] = columns;
    // The provider lies between the schema and the names of the partition columns.
    fields[schema + 2] = ScalaCollections.toScala(partitions);
    return Plans.<LogicalPlan>withFirstFields(create, ByName.create(CatalogTable.class, fields));
  }

  public static List<String> name(UnresolvedRelation relation) {
    return ScalaCollections.list(relation, "multipartIdentifier");
  }

  public static LogicalPlan withName(UnresolvedRelation relation, List<String> name) {
    return Plans.<LogicalPlan>withFirstFields(relation, ScalaCollections.toScala(name));
  }

  /** The manager of catalogs is a class in some versions of Spark and an interface in others. */
  public static boolean isCatalog(SparkSession spark, String name) {
    return ByName.call(spark.sessionState().catalogManager(), "isCatalogRegistered", name);
  }

  /** Has Spark's own format infer a schema. The method takes a {@code Seq}. */
  public static Option<StructType> inferSchema(
      FileFormat format, SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
    return ByName.call(format, "inferSchema", spark, options, files);
  }
}
