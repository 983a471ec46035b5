package io.pqstream.spark.large;

import io.pqstream.read.type.ColumnType;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.task.Outlines;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OctetLength;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Where a query uses a large string or binary only for its length in bytes, a short prefix or
 * whether it is null, has the scan give {@link Outlines} in the place of its values.
 */
final class OutlineValues {
  private static final int LONGEST_PREFIX = 1024;
  private static final int LONGEST_CHARACTER = 4;

  /** What {@link #bytesNeeded} returns where nothing less than the values will do. */
  private static final int WHOLE = Integer.MAX_VALUE;

  /** What it returns where the column is not used at all. */
  private static final int NOTHING = Integer.MIN_VALUE;

  private final SparkSession spark;
  private final LargeColumns survey;

  OutlineValues(SparkSession spark, LargeColumns survey) {
    this.spark = spark;
    this.survey = survey;
  }

  LogicalPlan apply(LogicalPlan plan) {
    return plan instanceof Subquery || !PqStreamOptions.isOn(Setting.LATE_FETCH, spark, Map.of())
        ? plan
        : visit(plan, List.of(), new HashSet<>());
  }

  /** Adds the columns that get outlines with a length to {@code outlined}. */
  private LogicalPlan visit(LogicalPlan node, List<LogicalPlan> above, Set<ExprId> outlined) {
    ParquetRelation relation = survey.relation(node);
    if (relation != null) {
      // Another reader may yet get a table's scan, or under Photon any scan, and give whole values.
      return relation.inFiles() != null || SparkInternal.isDatabricks()
          ? node
          : outline(relation, above, outlined);
    }
    List<LogicalPlan> path = Stream.concat(Stream.of(node), above.stream()).toList();
    Set<ExprId> below = new HashSet<>();
    LogicalPlan visited = node.mapChildren(child -> visit(child, path, below));
    outlined.addAll(below);
    return below.isEmpty()
        ? visited
        : visited.transformExpressionsUp(Plans.total(part -> fromOutline(part, below)));
  }

  private LogicalPlan outline(
      ParquetRelation relation, List<LogicalPlan> above, Set<ExprId> outlined) {
    Map<String, String> options = new HashMap<>();
    for (Attribute column : relation.variableColumns()) {
      boolean isBytes =
          column.dataType() instanceof BinaryType || column.dataType() instanceof StringType;
      int bytes =
          isBytes && !column.metadata().contains("EXISTS_DEFAULT")
              ? bytesNeeded(column, above)
              : WHOLE;
      boolean isUnique =
          Arrays.stream(relation.stored().fieldNames())
                  .filter(column.name()::equalsIgnoreCase)
                  .count()
              == 1;
      if (bytes != WHOLE
          && bytes != NOTHING
          && isUnique
          && survey.isLarge(relation, column.name())) {
        options.put(Outlines.OPTION_PREFIX + column.name(), String.valueOf(bytes));
        if (bytes != Outlines.NULLS_ONLY) {
          outlined.add(column.exprId());
        }
      }
    }
    return options.isEmpty() ? relation.node() : relation.with(options, spark);
  }

  /** Follows a column up the plan, until a node leaves it out. */
  private static int bytesNeeded(Attribute column, List<LogicalPlan> above) {
    int bytes = NOTHING;
    for (LogicalPlan node : above) {
      if (!(node instanceof Aggregate
          || node instanceof RepartitionOperation
          || CarryingOperators.carries(node, true))) {
        return WHOLE;
      }
      for (Expression expression : ScalaCollections.<Expression>list(node, "expressions")) {
        boolean isPassed =
            node instanceof Project
                && column.semanticEquals(expression)
                && expression instanceof Attribute;
        bytes = isPassed ? bytes : Math.max(bytes, bytesNeeded(column, expression));
      }
      if (!node.outputSet().contains(column)) {
        return bytes;
      }
    }
    return WHOLE;
  }

  private static int bytesNeeded(Attribute column, Expression use) {
    List<Expression> operands = ScalaCollections.list(use, "children");
    if (use instanceof Attribute) {
      return column.semanticEquals(use) ? WHOLE : NOTHING;
    }
    if (!operands.isEmpty()
        && operands.get(0) instanceof Attribute operand
        && column.semanticEquals(operand)) {
      if (use instanceof IsNull
          || use instanceof IsNotNull
          || (use instanceof Count && operands.size() == 1)) {
        return Outlines.NULLS_ONLY;
      }
      if (isLengthInBytes(use)) {
        return 0;
      }
      Integer length = prefixLength(use);
      return length == null
          ? WHOLE
          : length * (column.dataType() instanceof StringType ? LONGEST_CHARACTER : 1);
    }
    // A distinct count compares the values.
    boolean isDistinct =
        use instanceof AggregateExpression call
            && call.isDistinct()
            && use.references().contains(column);
    return isDistinct
        ? WHOLE
        : operands.stream().mapToInt(operand -> bytesNeeded(column, operand)).max().orElse(NOTHING);
  }

  private static boolean isLengthInBytes(Expression use) {
    return use instanceof OctetLength
        || (use instanceof Length length && length.child().dataType() instanceof BinaryType);
  }

  /** Returns {@code n} for {@code substring(value, 1, n)}, if that is short. */
  private static @Nullable Integer prefixLength(Expression use) {
    return use instanceof Substring part
            && part.pos() instanceof Literal from
            && (Objects.equals(from.value(), 0) || Objects.equals(from.value(), 1))
            && part.len() instanceof Literal count
            && count.value() instanceof Integer length
            && length >= 0
            && length <= LONGEST_PREFIX
        ? length
        : null;
  }

  /** Returns what gives the result of {@code use} from an outline. */
  private static Expression fromOutline(Expression use, Set<ExprId> outlined) {
    List<Expression> operands = ScalaCollections.list(use, "children");
    if (operands.isEmpty()
        || !(operands.get(0) instanceof Attribute column)
        || !outlined.contains(column.exprId())) {
      return use;
    }
    if (isLengthInBytes(use)) {
      Expression digits = new Substring(column, number(1), number(ColumnType.Outline.DIGITS));
      return new Cast(
          new Cast(digits, DataTypes.StringType, scala.Option.empty()),
          DataTypes.IntegerType,
          scala.Option.empty());
    }
    return use instanceof Substring part
        ? new Substring(column, number(ColumnType.Outline.DIGITS + 1), part.len())
        : use;
  }

  private static Literal number(int value) {
    return new Literal(value, DataTypes.IntegerType);
  }
}
