package io.pqstream.spark.shim;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Project$;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Reads and makes Spark's operators. Each list is a copy, which the caller may change. */
public final class Nodes {
  private static final Getter<LogicalPlan, LogicalPlan> CHILDREN =
      new Getter<>(LogicalPlan.class, "children");
  private static final Getter<LogicalPlan, Attribute> OUTPUT =
      new Getter<>(LogicalPlan.class, "output");
  private static final Getter<LogicalPlan, Expression> EXPRESSIONS =
      new Getter<>(LogicalPlan.class, "expressions");

  private static final Getter<SparkPlan, SparkPlan> INPUTS =
      new Getter<>(SparkPlan.class, "children");
  private static final Getter<SparkPlan, Attribute> COLUMNS =
      new Getter<>(SparkPlan.class, "output");
  private static final Getter<Project, NamedExpression> PROJECTED =
      new Getter<>(Project.class, "projectList");

  private Nodes() {}

  public static List<LogicalPlan> children(LogicalPlan node) {
    return CHILDREN.of(node);
  }

  public static List<SparkPlan> children(SparkPlan node) {
    return INPUTS.of(node);
  }

  public static List<Attribute> output(LogicalPlan node) {
    return OUTPUT.of(node);
  }

  public static List<Attribute> output(SparkPlan node) {
    return COLUMNS.of(node);
  }

  public static List<Expression> expressions(LogicalPlan node) {
    return EXPRESSIONS.of(node);
  }

  public static List<Expression> expressions(SparkPlan node) {
    return ScalaCollections.list(node, "expressions");
  }

  /** Returns the subqueries in a node's own expressions. */
  public static List<SubqueryExpression> subqueries(LogicalPlan node) {
    List<SubqueryExpression> found = new ArrayList<>();
    if (node.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      expressions(node).forEach(expression -> addSubqueries(expression, found));
    }
    return found;
  }

  private static void addSubqueries(Expression expression, List<SubqueryExpression> found) {
    if (expression instanceof SubqueryExpression query) {
      found.add(query);
    } else if (expression.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      Terms.operands(expression).forEach(operand -> addSubqueries(operand, found));
    }
  }

  public static List<NamedExpression> results(Project project) {
    return PROJECTED.of(project);
  }

  public static List<NamedExpression> results(ProjectExec project) {
    return ScalaCollections.list(project, "projectList");
  }

  public static List<NamedExpression> results(Aggregate aggregate) {
    return ScalaCollections.list(aggregate, "aggregateExpressions");
  }

  public static List<Expression> keys(Aggregate aggregate) {
    return ScalaCollections.list(aggregate, "groupingExpressions");
  }

  public static List<NamedExpression> keys(BaseAggregateExec aggregate) {
    return ScalaCollections.list(aggregate, "groupingExpressions");
  }

  public static List<AggregateExpression> calls(BaseAggregateExec aggregate) {
    return ScalaCollections.list(aggregate, "aggregateExpressions");
  }

  /**
   * Tells whether an aggregate gives its keys and then its functions' buffers, as a partial one
   * does.
   */
  public static boolean givesKeysAndBuffers(BaseAggregateExec aggregate) {
    List<NamedExpression> results = ScalaCollections.list(aggregate, "resultExpressions");
    List<NamedExpression> keys = keys(aggregate);
    int buffers =
        calls(aggregate).stream()
            .mapToInt(call -> call.aggregateFunction().aggBufferSchema().length())
            .sum();
    return results.size() == keys.size() + buffers
        && results.stream().allMatch(Attribute.class::isInstance)
        && IntStream.range(0, keys.size())
            .allMatch(i -> results.get(i).exprId().equals(keys.get(i).exprId()));
  }

  public static List<SortOrder> keys(SortExec sort) {
    return ScalaCollections.list(sort, "sortOrder");
  }

  public static List<SortOrder> keys(Sort sort) {
    return ScalaCollections.list(sort, "order");
  }

  /**
   * Returns the keys of one side of a join, 0 for the left, or none unless it joins on equal keys.
   */
  @SuppressWarnings("unchecked")
  public static List<Expression> keys(Join join, int side) {
    scala.Option<? extends scala.Product> parts = ExtractEquiJoinKeys$.MODULE$.unapply(join);
    return parts.isEmpty()
        ? List.of()
        : ScalaCollections.toJava(
            (scala.collection.Seq<Expression>) parts.get().productElement(1 + side));
  }

  public static List<ShufflePartitionSpec> partitions(AQEShuffleReadExec read) {
    return ScalaCollections.list(read, "partitionSpecs");
  }

  public static LogicalPlan withChildren(LogicalPlan node, List<LogicalPlan> children) {
    return ByName.call(node, "withNewChildren", ScalaCollections.toScala(children));
  }

  public static SparkPlan withChildren(SparkPlan node, List<SparkPlan> children) {
    return ByName.call(node, "withNewChildren", ScalaCollections.toScala(children));
  }

  public static LogicalPlan withResults(Aggregate aggregate, List<NamedExpression> results) {
    return Plans.<LogicalPlan>withFirstFields(
        aggregate, aggregate.productElement(0), ScalaCollections.toScala(results));
  }

  public static SparkPlan withPartitions(
      AQEShuffleReadExec read, List<ShufflePartitionSpec> partitions) {
    return Plans.<SparkPlan>withFirstFields(
        read, read.child(), ScalaCollections.toScala(partitions));
  }

  public static LogicalPlan withRelation(
      LogicalRelation leaf, HadoopFsRelation files, List<? extends Attribute> output) {
    return Plans.<LogicalPlan>withFirstFields(leaf, files, ScalaCollections.toScala(output));
  }

  public static LogicalPlan withScan(
      DataSourceV2ScanRelation leaf, Scan scan, List<? extends Attribute> output) {
    return Plans.<LogicalPlan>withFirstFields(
        leaf, leaf.relation(), scan, ScalaCollections.toScala(output));
  }

  public static SparkPlan withRelation(FileSourceScanExec scan, HadoopFsRelation files) {
    return Plans.<SparkPlan>withFirstFields(scan, files);
  }

  public static SparkPlan withScan(BatchScanExec node, Scan scan) {
    return Plans.<SparkPlan>withFirstFields(node, node.productElement(0), scan);
  }

  public static LogicalPlan project(List<? extends NamedExpression> columns, LogicalPlan child) {
    return ByName.call(Project$.MODULE$, "apply", ScalaCollections.toScala(columns), child);
  }

  public static SparkPlan project(List<? extends NamedExpression> columns, SparkPlan child) {
    return ByName.create(ProjectExec.class, ScalaCollections.toScala(columns), child);
  }

  /** Returns an aggregate of all rows. */
  public static LogicalPlan aggregate(NamedExpression result, LogicalPlan child) {
    return ByName.create(
        Aggregate.class,
        ScalaCollections.toScala(List.of()),
        ScalaCollections.toScala(List.of(result)),
        child);
  }

  /**
   * Returns the session that a physical plan runs in. Its declared type differs between versions.
   */
  public static SparkSession session(SparkPlan node) {
    return ByName.call(node, "session");
  }

  /** Returns a session that begins with another's settings. */
  public static SparkSession copyOf(SparkSession spark) {
    return ByName.call(spark, "cloneSession");
  }

  public static List<Path> roots(HadoopFsRelation files) {
    return roots(files.location());
  }

  public static List<Path> roots(FileIndex index) {
    return ScalaCollections.list(index, "rootPaths");
  }

  public static List<SparkPlan> subqueryPlans(SparkPlan node) {
    return ScalaCollections.list(node, "subqueries");
  }

  public static List<LogicalPlan> leaves(LogicalPlan node) {
    return ScalaCollections.list(node, "collectLeaves");
  }

  public static List<Expression> partitionFilters(FileScan scan) {
    return ScalaCollections.list(scan, "partitionFilters");
  }

  public static List<FileStatus> files(PartitioningAwareFileIndex index) {
    return ScalaCollections.list(index, "allFiles");
  }

  public static List<SparkPlan> leaves(SparkPlan node) {
    return ScalaCollections.list(node, "collectLeaves");
  }

  public static List<AttributeReference> columns(LogicalRelation leaf) {
    return ScalaCollections.list(leaf, "output");
  }

  public static List<AttributeReference> columns(DataSourceV2ScanRelation leaf) {
    return ScalaCollections.list(leaf, "output");
  }

  public static LogicalPlan withRelation(LogicalRelation leaf, HadoopFsRelation files) {
    return Plans.<LogicalPlan>withFirstFields(leaf, files);
  }

  /** Replaces the metrics that a scan shows. It needs {@link SparkInternal#SCAN_METRICS}. */
  public static void setMetrics(
      FileSourceScanExec scan, scala.collection.immutable.Map<String, SQLMetric> metrics) {
    PrivateFields.set(scan, "scanMetrics", metrics);
  }

  /** Makes a table without its constructor. It needs {@link SparkInternal#FILE_TABLE}. */
  public static <T extends FileTable> T blankTable(Class<T> type) {
    return PrivateFields.allocate(type);
  }

  public static LogicalPlan withOutput(DataSourceV2Relation relation, List<Attribute> columns) {
    return Plans.<LogicalPlan>withFirstFields(
        relation, relation.table(), ScalaCollections.toScala(columns));
  }

  public static LogicalPlan withAdvisorySize(RebalancePartitions node, long bytes) {
    return Plans.<LogicalPlan>withFirstFields(
        node,
        node.productElement(0),
        node.child(),
        node.optNumPartitions(),
        scala.Option.apply(bytes));
  }
}
