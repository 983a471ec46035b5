package io.pqstream.spark.batches;

import io.pqstream.spark.large.LargeColumns;
import io.pqstream.spark.large.LateFetch;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.BinaryType;

/**
 * Traces columns back to the tables that they come from, to tell whether their values may be large.
 * A wrong yes costs little, since batches then end by their true bytes.
 */
final class LargeInputs {
  /** At this mean, Spark's 10,000 rows are five times the batch that we allow. */
  private static final long LARGE_ROW = 4 << 10;

  private final LargeColumns survey;

  LargeInputs(LargeColumns survey) {
    this.survey = survey;
  }

  static boolean hasVariableLength(Attribute column) {
    return !UnsafeRow.isFixedLength(column.dataType());
  }

  /** Takes columns that {@code node} reads or gives. */
  boolean mayBeLarge(SparkPlan node, List<Attribute> columns) {
    SparkPlan planned =
        node instanceof AdaptiveSparkPlanExec adaptive ? adaptive.inputPlan() : node;
    if (planned.logicalLink().isDefined()) {
      return mayBeLarge(planned.logicalLink().get(), idsOf(columns));
    }
    return ScalaCollections.<SparkPlan>list(planned, "children").stream()
        .anyMatch(child -> mayBeLarge(child, columns));
  }

  private boolean mayBeLarge(LogicalPlan node, Set<ExprId> traced) {
    if (traced.isEmpty()) {
      return false;
    }
    List<Attribute> given =
        Plans.output(node).stream().filter(column -> traced.contains(column.exprId())).toList();
    List<LogicalPlan> children = Plans.children(node);
    if (node instanceof LogicalQueryStage stage) {
      return mayBeLarge(stage.logicalPlan(), traced);
    } else if (node instanceof InMemoryRelation cache) {
      return mayBeLarge(cache.cachedPlan(), atSamePositions(given, node, cache.cachedPlan()));
    } else if (node instanceof LateFetch
        && given.stream().anyMatch(node.producedAttributes()::contains)) {
      return true;
    } else if (node instanceof Union) {
      return children.stream()
          .anyMatch(child -> mayBeLarge(child, idsOf(atSamePositions(given, node, child))));
    } else if (children.isEmpty()) {
      return !given.isEmpty() && storesLargeValues(node, given);
    }
    Set<ExprId> sources = new HashSet<>(traced);
    given.stream()
        .filter(column -> !node.inputSet().contains(column))
        .forEach(column -> sources.addAll(idsOf(sourcesOf(column, node))));
    return children.stream().anyMatch(child -> mayBeLarge(child, sources));
  }

  /** Returns the columns from which {@code node} may compute one of its own. */
  private static List<Attribute> sourcesOf(Attribute computed, LogicalPlan node) {
    AttributeSet sources =
        ScalaCollections.<Expression>list(node, "expressions").stream()
            .filter(
                expression ->
                    expression instanceof Alias alias && alias.exprId().equals(computed.exprId()))
            .findAny()
            .map(Expression::references)
            .orElseGet(node::references);
    return ScalaCollections.list(sources, "toSeq");
  }

  /** Where no footers tell, as in Iceberg or {@code binaryFile}, binary columns count as large. */
  private boolean storesLargeValues(LogicalPlan leaf, List<Attribute> columns) {
    Map<String, Long> bytes =
        survey.bytesPerRow(leaf instanceof DataSourceV2ScanRelation scan ? scan.relation() : leaf);
    if (bytes.isEmpty()) {
      return (leaf instanceof LogicalRelation || leaf instanceof DataSourceV2ScanRelation)
          && columns.stream()
              .anyMatch(
                  column ->
                      column.dataType().existsRecursively(type -> type instanceof BinaryType));
    }
    return columns.stream().mapToLong(column -> bytes.getOrDefault(column.name(), 0L)).sum()
        >= LARGE_ROW;
  }

  private static List<Attribute> atSamePositions(
      List<Attribute> columns, QueryPlan<?> from, QueryPlan<?> to) {
    return columns.stream().map(Plans.output(from)::indexOf).map(Plans.output(to)::get).toList();
  }

  private static Set<ExprId> idsOf(List<Attribute> columns) {
    return columns.stream()
        .filter(LargeInputs::hasVariableLength)
        .map(Attribute::exprId)
        .collect(Collectors.toSet());
  }
}
