package io.pqstream.spark.large;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.ExposesMetadataColumns;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Where a large column is only carried through operators that drop rows, carries a reference to its
 * row in its place, and fetches the values of the rows that are left.
 *
 * <p>The plan is rewritten from the leaves up. A column whose reference would reach a use, or an
 * operator that cannot carry it, before any row could be dropped is <em>pinned</em> to its scan,
 * and the rewriting starts again. So a plan in which nothing is gained comes back as it was.
 */
final class DeferLargeColumns {
  /** What the operators so far have made of the rows. */
  private enum Flow {
    /** They are in their scan's tasks, in their files' order. */
    SCANNED,
    /** They may be anywhere, and the plan promises no order. */
    SHUFFLED,
    /** They are in one partition, in an order that must be kept. */
    LIMITED
  }

  /** A deferred column: its attribute at the scan, and in the plan so far. */
  private record Column(Attribute origin, Attribute current) {}

  /** The columns that one reference stands for. */
  private record Deferred(
      Fetchable relation, Attribute reference, List<Column> columns, boolean gains) {}

  /** A plan that has references in the place of some columns. */
  private record Carrier(LogicalPlan plan, List<Deferred> deferred, Flow flow) {}

  private static final List<String> REFERENCE = List.of("path", "row", "split");
  private static final int MOST_TASKS = 2000;
  private static final long LITTLE_WORK = 64 << 20;

  private final SparkSession spark;
  private final Fetchable.Finder leaves;

  DeferLargeColumns(SparkSession spark, Fetchable.Finder leaves) {
    this.spark = spark;
    this.leaves = leaves;
  }

  LogicalPlan apply(LogicalPlan plan) {
    // A subquery may yet be decorrelated. What rand or input_file_name gives depends on the task.
    if (plan instanceof Subquery
        || plan.isStreaming()
        || !plan.exists(CarryingOperators::mayDropRows)
        || !plan.deterministic()
        || !PqStreamOptions.isOn(Setting.LATE_FETCH, spark, Map.of())
        || !plan.exists(this::hasLargeColumn)) {
      return plan;
    }
    Attempt attempt = new Attempt(plan);
    LogicalPlan rewritten;
    int pinned;
    do {
      pinned = attempt.pinned.size();
      attempt.fetches = false;
      rewritten = attempt.fetch(plan, attempt.visit(plan, false));
    } while (attempt.pinned.size() > pinned);
    return attempt.fetches ? rewritten : plan;
  }

  private boolean hasLargeColumn(LogicalPlan node) {
    Fetchable leaf = leaves.find(node);
    return leaf != null && !leaf.largeColumns().isEmpty();
  }

  private static Expression struct(List<Expression> fields) {
    List<Expression> named = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      named.add(Literal$.MODULE$.apply(i < REFERENCE.size() ? REFERENCE.get(i) : "version" + i));
      named.add(fields.get(i));
    }
    return ByName.create(CreateNamedStruct.class, ScalaCollections.toScala(named));
  }

  private final class Attempt {
    private final LogicalPlan root;
    private final Set<ExprId> pinned = new HashSet<>();
    private boolean fetches;

    Attempt(LogicalPlan root) {
      this.root = root;
    }

    Carrier visit(LogicalPlan given, boolean underLimit) {
      Fetchable relation = leaves.find(given);
      if (relation != null) {
        return scan(given, relation);
      }
      if (given instanceof Sample sample && !CarryingOperators.keepsScanOrder(sample.child())) {
        // Other sizes would give other joins and partitions, in which the seed picks other rows.
        return new Carrier(given, List.of(), Flow.SHUFFLED);
      }
      LogicalPlan node = CarryingOperators.separateComputing(given);
      List<LogicalPlan> children = new ArrayList<>();
      List<Deferred> deferred = new ArrayList<>();
      Flow flow = Flow.SCANNED;
      for (LogicalPlan child : Plans.children(node)) {
        Carrier below =
            visit(child, node instanceof LocalLimit || (underLimit && node instanceof Project));
        boolean carries = CarryingOperators.carries(node, underLimit);
        List<Column> stopped =
            below.deferred().stream()
                .flatMap(each -> each.columns().stream())
                .filter(
                    column ->
                        !carries || CarryingOperators.passedAs(node, column.current()) == null)
                .toList();
        if (stopped.isEmpty()) {
          deferred.addAll(below.deferred());
          children.add(below.plan());
        } else {
          children.add(fetch(child, below, stopped));
        }
        flow = below.flow();
      }
      if (deferred.isEmpty()) {
        return new Carrier(
            children.isEmpty() ? node : Plans.withChildren(node, children), List.of(), flow);
      }
      return carry(node, children, deferred, flow);
    }

    private Carrier scan(LogicalPlan leaf, Fetchable relation) {
      Set<String> large = relation.largeColumns().keySet();
      List<Column> columns =
          Plans.output(leaf).stream()
              .filter(column -> large.contains(column.name()) && !pinned.contains(column.exprId()))
              .map(column -> new Column(column, column))
              .toList();
      if (columns.isEmpty() || !relation.canReadTwice(root)) {
        return new Carrier(leaf, List.of(), Flow.SCANNED);
      }
      LogicalPlan scan = ((ExposesMetadataColumns) leaf).withMetadataColumns();
      List<Expression> fields =
          relation.reference(
              Plans.output(scan).stream()
                  .filter(column -> column.metadata().contains("__metadata_col"))
                  .collect(Collectors.toMap(Attribute::name, column -> column)));
      if (fields == null) {
        return new Carrier(leaf, List.of(), Flow.SCANNED);
      }
      Alias reference = Plans.alias(struct(fields), "reference");
      List<NamedExpression> kept = new ArrayList<>(Plans.output(leaf));
      columns.forEach(column -> kept.remove(column.origin()));
      kept.add(reference);
      return new Carrier(
          Plans.project(kept, scan),
          List.of(new Deferred(relation, reference.toAttribute(), columns, false)),
          Flow.SCANNED);
    }

    private Carrier carry(
        LogicalPlan node, List<LogicalPlan> children, List<Deferred> deferred, Flow before) {
      // Spark collects a limit at the root from as few tasks as it can, which read no more.
      boolean drops =
          CarryingOperators.mayDropRows(node)
              && !(node instanceof GlobalLimit && before == Flow.SCANNED && node.fastEquals(root));
      LogicalPlan plan = Plans.withChildren(node, children);
      List<Deferred> passed = new ArrayList<>();
      for (Deferred each : deferred) {
        NamedExpression reference = CarryingOperators.passing(node, each.reference());
        plan =
            CarryingOperators.replaceColumns(
                plan, each.columns().stream().map(Column::current).toList(), reference);
        List<Column> columns =
            each.columns().stream()
                .map(
                    column ->
                        new Column(
                            column.origin(),
                            Objects.requireNonNull(
                                CarryingOperators.passedAs(node, column.current()))))
                .toList();
        // An outer join makes the reference nullable.
        Attribute current =
            Plans.output(plan).stream()
                .filter(column -> column.exprId().equals(reference.exprId()))
                .findFirst()
                .orElseThrow();
        passed.add(new Deferred(each.relation(), current, columns, each.gains() || drops));
      }
      Flow flow =
          node instanceof GlobalLimit
              ? Flow.LIMITED
              : CarryingOperators.mayShuffle(node) ? Flow.SHUFFLED : before;
      return new Carrier(plan, passed, flow);
    }

    LogicalPlan fetch(LogicalPlan original, Carrier carrier) {
      return fetch(
          original,
          carrier,
          carrier.deferred().stream().flatMap(each -> each.columns().stream()).toList());
    }

    /** Returns a plan with the output of {@code original}, or pins what has gained nothing. */
    private LogicalPlan fetch(LogicalPlan original, Carrier carrier, List<Column> stopped) {
      if (carrier.deferred().isEmpty()) {
        return carrier.plan();
      }
      List<Deferred> idle = carrier.deferred().stream().filter(each -> !each.gains()).toList();
      if (!idle.isEmpty()) {
        List<Column> columns = idle.stream().flatMap(each -> each.columns().stream()).toList();
        List<Column> toPin =
            Collections.disjoint(columns, stopped)
                ? columns
                : columns.stream().filter(stopped::contains).toList();
        toPin.forEach(column -> pinned.add(column.origin().exprId()));
        return original;
      }
      fetches = true;
      LogicalPlan plan = carrier.plan();
      boolean inPlace = isLittleWork(carrier);
      Alias position = Plans.alias(new MonotonicallyIncreasingID(), "position");
      if (carrier.flow() == Flow.LIMITED) {
        List<NamedExpression> numbered = new ArrayList<>(Plans.output(plan));
        numbered.add(position);
        plan = Plans.project(numbered, plan);
      }
      for (Deferred each : carrier.deferred()) {
        plan =
            new LateFetch(
                each.reference(),
                ScalaCollections.toScala(each.columns().stream().map(Column::current).toList()),
                source(each, inPlace ? 1 : tasks(each.relation(), carrier.flow())),
                plan);
      }
      if (carrier.flow() == Flow.LIMITED) {
        plan =
            ByName.create(
                Sort.class,
                ScalaCollections.toScala(List.of(Plans.ascending(position.toAttribute()))),
                false,
                inPlace ? plan : new Repartition(1, true, plan));
      }
      return Plans.project(Plans.output(original), plan);
    }

    /**
     * Tells whether the task that holds a limit's rows fetches them sooner than two shuffles would.
     */
    private boolean isLittleWork(Carrier carrier) {
      scala.Option<Object> rows = carrier.plan().maxRows();
      double bytesPerRow =
          carrier.deferred().stream()
              .mapToDouble(
                  each ->
                      (double) each.relation().largestPage().orElse(Long.MAX_VALUE)
                          * each.columns().size())
              .sum();
      return carrier.flow() == Flow.LIMITED
          && rows.isDefined()
          && (Long) rows.get() * bytesPerRow <= LITTLE_WORK;
    }

    private FetchSource source(Deferred deferred, int tasks) {
      Fetchable relation = deferred.relation();
      List<String> columns =
          deferred.columns().stream().map(column -> column.origin().name()).toList();
      Map<String, Long> sizes = relation.largeColumns();
      long bytesPerRow = columns.stream().mapToLong(name -> sizes.getOrDefault(name, 0L)).sum();
      return new FetchSource(relation.values(columns), bytesPerRow, tasks);
    }

    /** Returns twice the scan's tasks, since the splits are dealt by their hashes. */
    private int tasks(Fetchable relation, Flow flow) {
      long splits =
          Math.max(
              spark.sparkContext().defaultParallelism(),
              relation.bytes() / SQLConf.get().filesMaxPartitionBytes());
      return flow == Flow.SCANNED ? 0 : (int) Math.min(2 * splits, MOST_TASKS);
    }
  }
}
