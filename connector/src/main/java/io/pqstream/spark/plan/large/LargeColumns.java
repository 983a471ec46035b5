package io.pqstream.spark.plan.large;

import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.ValueSizes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.types.TypeTrees;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.types.BinaryType;

/**
 * Traces which columns of a physical plan may have a value worth {@link Parking}. Only the footers
 * of all of a table's files can rule that out.
 */
final class LargeColumns {
  private static final String PYTHON = "org.apache.spark.sql.execution.python";

  /** What the footers show of a column. Both are zero where there are none. */
  record Values(long bytesEach, long rows) {
    static final Values UNKNOWN = new Values(0, 0);

    static Values of(ValueSizes sizes, long tableBytes) {
      return new Values(sizes.bytesPerRow(), tableBytes / sizes.storedBytesPerRow());
    }

    Values larger(Values other) {
      return bytesEach >= other.bytesEach ? this : other;
    }
  }

  private final ScannedTables tables;
  private final IdentityHashMap<SparkPlan, Map<ExprId, Values>> known = new IdentityHashMap<>();

  LargeColumns(ScannedTables tables) {
    this.tables = tables;
  }

  /** Returns those of a node's columns. */
  Map<ExprId, Values> of(SparkPlan node) {
    Map<ExprId, Values> columns = known.get(node);
    if (columns == null) {
      columns = trace(node);
      known.put(node, columns);
    }
    return columns;
  }

  private Map<ExprId, Values> trace(SparkPlan node) {
    List<Attribute> output = Nodes.output(node);
    List<SparkPlan> inputs = Nodes.children(node);
    List<SparkPlan> copied =
        node instanceof UnionExec
            ? inputs
            : node instanceof QueryStageExec stage
                ? List.of(stage.plan())
                : node instanceof ReusedExchangeExec reused
                    ? List.of(reused.child())
                    : node instanceof AdaptiveSparkPlanExec adaptive
                        ? List.of(adaptive.inputPlan())
                        : List.of();
    Map<ExprId, Values> large = new HashMap<>();
    for (SparkPlan source : copied) {
      byPosition(source, output, large);
    }
    if (node instanceof InMemoryTableScanExec cache) {
      byPosition(cache.relation().cachedPlan(), Nodes.output(cache.relation()), large);
    } else if (copied.isEmpty() && inputs.isEmpty()) {
      stored(node, large);
    } else if (copied.isEmpty()) {
      inputs.forEach(input -> large.putAll(of(input)));
      computed(node, output, large);
    }
    if (!large.isEmpty()) {
      large.keySet().retainAll(output.stream().map(Attribute::exprId).collect(Collectors.toSet()));
    }
    return large;
  }

  private void byPosition(SparkPlan source, List<Attribute> columns, Map<ExprId, Values> large) {
    List<Attribute> given = Nodes.output(source);
    for (int i = 0; i < Math.min(given.size(), columns.size()); i++) {
      Values values = of(source).get(given.get(i).exprId());
      if (values != null) {
        large.merge(columns.get(i).exprId(), values, Values::larger);
      }
    }
  }

  /** Adds the columns that a node makes. What Python makes may be large whatever it was given. */
  private static void computed(SparkPlan node, List<Attribute> output, Map<ExprId, Values> large) {
    Optional<Values> ofAnyInput =
        node instanceof LateFetchExec fetch
            ? fetch.plan().sources().stream()
                .map(source -> Values.of(source.sizes(), source.tableBytes()))
                .reduce(Values::larger)
            : node.getClass().getPackageName().startsWith(PYTHON)
                ? Optional.of(Values.UNKNOWN)
                : large.values().stream().reduce(Values::larger);
    if (ofAnyInput.isEmpty()) {
      return;
    }
    Map<ExprId, Expression> values = new HashMap<>();
    if (node instanceof ProjectExec project) {
      Nodes.results(project).forEach(result -> values.put(result.exprId(), Terms.valueOf(result)));
    }
    AttributeSet given = node.inputSet();
    for (Attribute column : output) {
      if (TypeTrees.mayBeLarge(column.dataType()) && !given.contains(column)) {
        Expression value = values.get(column.exprId());
        Optional<Values> traced =
            value == null
                ? ofAnyInput
                : Measures.measuredBy(value) != null || References.areIn(column.dataType())
                    ? Optional.empty()
                    : Terms.references(value).stream()
                        .map(used -> large.get(used.exprId()))
                        .filter(Objects::nonNull)
                        .reduce(Values::larger);
        traced.ifPresent(found -> large.put(column.exprId(), found));
      }
    }
  }

  /** Where no footers tell, as in {@code binaryFile}, a binary column may be large. */
  private void stored(SparkPlan scan, Map<ExprId, Values> large) {
    if (!(scan instanceof FileSourceScanExec || scan instanceof BatchScanExec)) {
      return;
    }
    ScannedTable table = tables.of(scan);
    for (Attribute column : Nodes.output(scan)) {
      if (table == null) {
        if (TypeTrees.anyMatch(column.dataType(), BinaryType.class::isInstance)
            && tables.isOn(Setting.REPLACE_PARQUET)) {
          large.put(column.exprId(), Values.UNKNOWN);
        }
      } else if (TypeTrees.mayBeLarge(column.dataType())
          && table.stored().getFieldIndex(column.name()).isDefined()
          && table.sizes(column).mayExceed(Parking.LEAST_BYTES)) {
        large.put(column.exprId(), Values.of(table.sizes(column), table.bytes()));
      }
    }
  }
}
