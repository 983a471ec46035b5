package io.pqstream.spark.plan.large;

import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.shim.UnaryPlan;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;
import scala.math.BigInt$;

/** Adds to each row the values that its references stand for. */
public final class LateFetch extends UnaryPlan implements Observed.KeepsRows {
  /** A task passes this many bytes of pages sooner than two shuffles would bring their values. */
  private static final long LITTLE_WORK = 64 << 20;

  private final Seq<Expression> twins;
  private final Seq<Attribute> fetched;
  private final FetchPlan plan;

  /** Spark copies a node through this constructor. */
  public LateFetch(
      scala.collection.Seq<Expression> twins,
      scala.collection.Seq<Attribute> fetched,
      FetchPlan plan,
      LogicalPlan child) {
    super(child);
    this.twins = ScalaCollections.immutable(twins);
    this.fetched = ScalaCollections.immutable(fetched);
    this.plan = plan;
  }

  static LogicalPlan of(Map<Attribute, Twin> columns, boolean mayShuffle, LogicalPlan child) {
    List<Shape> shapes = columns.values().stream().map(Twin::shape).toList();
    double pages =
        new FetchPlan(shapes, true)
            .sources().stream().mapToDouble(source -> source.sizes().largestPage()).sum();
    scala.Option<Object> rows = child.maxRows();
    boolean isLittleWork = rows.isDefined() && (Long) rows.get() * pages <= LITTLE_WORK;
    FetchPlan plan = new FetchPlan(shapes, mayShuffle && !isLittleWork);
    return new LateFetch(
        ScalaCollections.toScala(columns.values().stream().map(Twin::light).toList()),
        ScalaCollections.toScala(List.copyOf(columns.keySet())),
        plan,
        SpreadFetches.rebalancedFor(growth(plan, child), child));
  }

  /** Returns how many times larger a fetch makes its rows. */
  private static long growth(FetchPlan plan, LogicalPlan child) {
    return 1 + plan.bytesPerRow() / child.schema().defaultSize();
  }

  /** Tells a fetch that only projections part from a write to a table what its library looks at. */
  static LogicalPlan below(LogicalPlan write, Set<String> inspected) {
    return write.mapChildren(
        child ->
            child instanceof LateFetch fetch
                ? new LateFetch(
                    fetch.twins, fetch.fetched, fetch.plan.forTable(inspected), fetch.child)
                : child instanceof Project ? below(child, inspected) : child);
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> all = Nodes.output(child);
    all.addAll(ScalaCollections.toJava(fetched));
    return ScalaCollections.toScala(all);
  }

  @Override
  public AttributeSet producedAttributes() {
    return Terms.setOf(ScalaCollections.toJava(fetched));
  }

  @Override
  protected List<Object> fields() {
    return List.of(twins, fetched, plan, child);
  }

  @Override
  protected LogicalPlan over(LogicalPlan newChild) {
    return new LateFetch(twins, fetched, plan, newChild);
  }

  /**
   * The rows above are as large as their values, and must not be broadcast for their references.
   */
  @Override
  public Statistics stats() {
    Statistics small = child.stats();
    return small.copy(
        small.sizeInBytes().$times(BigInt$.MODULE$.apply(growth(plan, child))),
        small.rowCount(),
        small.attributeStats(),
        false);
  }

  /** Plans this node. */
  public static final class Strategy extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      if (!(plan instanceof LateFetch fetch)) {
        return ScalaCollections.toScala(List.of());
      }
      SparkPlan exec =
          new LateFetchExec(fetch.twins, fetch.fetched, fetch.plan, planLater(fetch.child));
      String columns =
          ScalaCollections.toJava(fetch.fetched).stream()
              .map(Attribute::name)
              .collect(Collectors.joining(", "));
      PlanNotes.acted(exec, "late fetch", columns + " from " + fetch.plan);
      return ScalaCollections.toScala(List.of(exec));
    }
  }
}
