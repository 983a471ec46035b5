package io.pqstream.spark.plan.scan;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.filter.CatalystValues;
import io.pqstream.spark.filter.SourceFilters;
import io.pqstream.spark.plan.scan.HintedScan.Target;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.shim.Lists;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.task.ScanGoal;
import io.pqstream.spark.task.ScanHints;
import io.pqstream.spark.v2.PqStreamScan;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A scan that pqstream will read, with the projections and filters right above it, and what it has
 * been told so far.
 *
 * @param operators from the top down
 */
public record ScanChain(
    ScannedTable table, HintedScan told, List<LogicalPlan> operators, LogicalPlan leaf) {
  /** Returns the chain of which a node is the top, or null. */
  public static @Nullable ScanChain at(LogicalPlan top, ScannedTables tables) {
    LogicalPlan first = top instanceof HintedScan ? Nodes.children(top).get(0) : top;
    List<LogicalPlan> operators = new ArrayList<>();
    LogicalPlan node = first;
    while (node instanceof Project || node instanceof Filter) {
      operators.add(node);
      node = Nodes.children(node).get(0);
    }
    ScannedTable table = tables.of(node);
    if (table == null) {
      return null;
    }
    return new ScanChain(
        table,
        top instanceof HintedScan told
            ? told
            : new HintedScan(
                ScanHints.NONE, 0L, ScalaCollections.toScala(List.of()), List.of(), top),
        operators,
        node);
  }

  /** Tells whether a node gives the same for each row, whichever others it is given. */
  public static boolean isTransparent(LogicalPlan node) {
    return (node instanceof Project || node instanceof Filter)
        && Nodes.expressions(node).stream().allMatch(Expression::deterministic);
  }

  /**
   * Tells whether the scan may leave out rows that the query does not need. Rows that a damaged
   * page hides are in the statistics all the same.
   */
  public boolean mayReadLess() {
    PqStreamOptions settings = table.settings();
    return table.takesHints()
        && operators.stream().allMatch(ScanChain::isTransparent)
        && settings.flag(Setting.PUSHDOWN)
        && settings.filterPushdown()
        && Fallback.forcedBy(settings) == null
        && !settings.ignoreCorruptFiles();
  }

  public ScanHints hints() {
    return told.hints;
  }

  /** Returns the columns of the scan that the files hold, and that the chain uses or gives. */
  public List<Attribute> columnsRead() {
    AttributeSet used = told.outputSet();
    for (LogicalPlan operator : operators) {
      used = used.$plus$plus(operator.references());
    }
    return Nodes.output(leaf).stream().filter(used::contains).filter(this::isStored).toList();
  }

  /** Returns an expression over the scan's output, in place of one over the chain's. */
  public Expression resolve(Expression expression) {
    return resolve(expression, 0);
  }

  private Expression resolve(Expression expression, int depth) {
    Expression resolved = expression;
    for (LogicalPlan operator : operators.subList(depth, operators.size())) {
      resolved = operator instanceof Project project ? Terms.below(project, resolved) : resolved;
    }
    return resolved;
  }

  /** Tells whether a resolved expression is a column of the files. */
  public boolean isStored(Expression expression) {
    return expression instanceof Attribute column
        && table.stored().getFieldIndex(column.name()).isDefined();
  }

  /** Tells whether a resolved expression is a column of the files, with values that have bounds. */
  public boolean isOrderedColumn(Expression expression) {
    return expression instanceof Attribute column
        && isStored(column)
        && CatalystValues.isOrdered(column.dataType())
        && !hints().outlines().containsKey(column.name());
  }

  /** Tells whether a resolved expression has one value for all the rows of a file. */
  public boolean isConstantInFile(Expression expression) {
    return expression.deterministic()
        && Terms.references(expression).stream()
            .allMatch(column -> table.partitions().getFieldIndex(column.name()).isDefined());
  }

  private List<Expression> conditions() {
    List<Expression> conditions = new ArrayList<>();
    for (int depth = 0; depth < operators.size(); depth++) {
      if (operators.get(depth) instanceof Filter filter) {
        Terms.conjuncts(resolve(filter.condition(), depth)).forEachOrdered(conditions::add);
      }
    }
    return conditions;
  }

  /**
   * Counts the filters on the files' columns. Returns none if the scan cannot take a goal: it has
   * one, or will not know exactly which rows pass.
   */
  public OptionalInt exactFilters() {
    if (!mayReadLess()
        || hints().goal() != null
        || Stream.of(leaf.schema().fieldNames())
            .anyMatch(ScanGoal.WEIGHT.name()::equalsIgnoreCase)) {
      return OptionalInt.empty();
    }
    List<org.apache.spark.sql.sources.Filter> pushed = new ArrayList<>();
    for (Expression condition : conditions()) {
      if (!isConstantInFile(condition)) {
        var filter = DataSourceStrategy$.MODULE$.translateFilter(condition, true);
        if (filter.isEmpty()
            || !Terms.references(condition).stream().allMatch(this::isOrderedColumn)) {
          return OptionalInt.empty();
        }
        pushed.add(filter.get());
      }
    }
    return SourceFilters.areExact(pushed, table.stored())
        ? OptionalInt.of(pushed.size())
        : OptionalInt.empty();
  }

  /** Returns the chain, told this in place of its hints so far. */
  public ScanChain with(ScanHints hints) {
    return with(new HintedScan(hints, told.decodedBytes, told.bounds, told.targets, top()));
  }

  /** Returns the chain, for the planner to take as this large. */
  public ScanChain withSize(long decodedBytes) {
    return with(new HintedScan(told.hints, decodedBytes, told.bounds, told.targets, top()));
  }

  /** Returns the chain with one more bound. */
  public ScanChain within(Expression subquery, Target target) {
    var bounds =
        ScalaCollections.toScala(Lists.plus(ScalaCollections.toJava(told.bounds), subquery));
    return with(
        new HintedScan(
            told.hints, told.decodedBytes, bounds, Lists.plus(told.targets, target), top()));
  }

  private ScanChain with(HintedScan other) {
    return new ScanChain(table, other, operators, leaf);
  }

  private LogicalPlan top() {
    return operators.isEmpty() ? leaf : operators.get(0);
  }

  /** Returns the plan, which is as Spark made it if the scan has been told nothing. */
  public LogicalPlan plan() {
    return told.hints.equals(ScanHints.NONE) && told.decodedBytes == 0 && told.targets.isEmpty()
        ? top()
        : told;
  }

  /** Returns the same operators, which also pass on the weight that a scan with this goal gives. */
  public LogicalPlan weighted(ScanGoal goal, Attribute weight) {
    LogicalPlan plan = leafWith(weight);
    for (int depth = operators.size() - 1; depth >= 0; depth--) {
      plan =
          operators.get(depth) instanceof Project project
              ? Nodes.project(Lists.plus(Nodes.results(project), weight), plan)
              : Nodes.withChildren(operators.get(depth), List.of(plan));
    }
    return with(hints().withGoal(goal)).told.over(plan);
  }

  /** Like {@link #weighted}, with only the filters and one column of the scan. */
  public LogicalPlan only(Attribute column, ScanGoal goal, Attribute weight) {
    LogicalPlan scan = leafWith(weight);
    LogicalPlan filtered =
        conditions().stream()
            .reduce(And::new)
            .<LogicalPlan>map(all -> new Filter(all, scan))
            .orElse(scan);
    return with(ScanHints.NONE.withGoal(goal))
        .told
        .over(Nodes.project(List.of(column, weight), filtered));
  }

  private LogicalPlan leafWith(Attribute weight) {
    List<Attribute> output = Lists.plus(Nodes.output(leaf), weight);
    if (leaf instanceof DataSourceV2ScanRelation relation) {
      return Nodes.withScan(relation, ((PqStreamScan) relation.scan()).weighted(), output);
    }
    LogicalRelation relation = (LogicalRelation) leaf;
    HadoopFsRelation files = (HadoopFsRelation) relation.relation();
    return Nodes.withRelation(
        relation,
        Plans.copy(
            files, files.dataSchema().add(ScanGoal.WEIGHT), files.fileFormat(), files.options()),
        output);
  }

  public static Attribute newWeight() {
    return Terms.alias(new Literal(null, DataTypes.LongType), ScanGoal.WEIGHT.name()).toAttribute();
  }
}
