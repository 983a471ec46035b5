package io.pqstream.spark.plan.scan;

import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.UnaryPlan;
import io.pqstream.spark.task.ScanHints;
import io.pqstream.spark.v1.StreamingFormat;
import io.pqstream.spark.v2.PqStreamScan;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.logical.SupportsSubquery;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import scala.collection.immutable.Seq;
import scala.math.BigInt$;

/**
 * Stands on the projections and filters of one scan, and tells the scan what the rules have found.
 * Only bounds leave a node of their own in the physical plan.
 */
public final class HintedScan extends UnaryPlan implements SupportsSubquery, Observed.KeepsRows {
  /**
   * The column that a subquery bounds, by a join's keys or by the last key of a top-N. The plan
   * above must give the same result with the rows beyond the bound as without them.
   *
   * @param descending the order of the top-N, as is {@code nullsFirst}
   */
  public record Target(String column, boolean descending, boolean nullsFirst)
      implements Serializable {}

  private static final long SMALLEST_SPLIT = 256 << 10;

  final ScanHints hints;
  final long decodedBytes;
  final Seq<Expression> bounds;
  final List<Target> targets;

  /**
   * Spark copies a node through this constructor.
   *
   * @param decodedBytes the size to plan joins by, or zero for Spark's estimate
   * @param bounds a subquery for each target
   */
  public HintedScan(
      ScanHints hints,
      Long decodedBytes,
      scala.collection.Seq<Expression> bounds,
      List<Target> targets,
      LogicalPlan child) {
    super(child);
    this.hints = hints;
    this.decodedBytes = decodedBytes;
    this.bounds = ScalaCollections.immutable(bounds);
    this.targets = targets;
  }

  @Override
  protected List<Object> fields() {
    return List.of(hints, decodedBytes, bounds, targets, child);
  }

  @Override
  protected LogicalPlan over(LogicalPlan newChild) {
    return new HintedScan(hints, decodedBytes, bounds, targets, newChild);
  }

  @Override
  public Statistics stats() {
    Statistics stored = child.stats();
    return stored.copy(
        stored.sizeInBytes().max(BigInt$.MODULE$.apply(decodedBytes)),
        stored.rowCount(),
        stored.attributeStats(),
        false);
  }

  /** Plans the child as Spark would, and gives its scan a format or a source of its own. */
  public static final class Strategy extends SparkStrategy {
    private final List<TableFormat> formats;

    public Strategy(List<TableFormat> formats) {
      this.formats = formats;
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      if (!(plan instanceof HintedScan hinted)) {
        return ScalaCollections.toScala(List.of());
      }
      SparkPlan planned = SparkSession.active().sessionState().planner().plan(hinted.child).next();
      return ScalaCollections.toScala(
          List.of(planned.transformUp(Plans.total(node -> tell(node, hinted)))));
    }

    private SparkPlan tell(SparkPlan node, HintedScan hinted) {
      ScanHints hints = hinted.hints;
      if (hints.equals(ScanHints.NONE) && hinted.targets.isEmpty()) {
        return node;
      }
      SparkPlan told;
      if (node instanceof BatchScanExec batch && batch.scan() instanceof PqStreamScan scan) {
        told = Nodes.withScan(batch, scan.with(splitting(scan.session(), hints), hints));
      } else if (node instanceof FileSourceScanExec scan) {
        HadoopFsRelation files = scan.relation();
        told =
            Nodes.withRelation(
                scan,
                Plans.copy(
                    files,
                    streaming(files.fileFormat()).with(hints),
                    splitting(files.sparkSession(), hints)));
      } else {
        return node;
      }
      hints.describe().forEach(hint -> PlanNotes.acted(told, "reading less", hint));
      hinted.targets.forEach(
          target -> PlanNotes.acted(told, "reading less", "a bound on " + target.column()));
      return hinted.targets.isEmpty()
          ? told
          : new RuntimeBoundsExec(hinted.bounds, hinted.targets, told);
    }

    private StreamingFormat streaming(FileFormat planned) {
      return planned instanceof StreamingFormat ours
          ? ours
          : formats.stream()
              .map(format -> format.streaming(planned))
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          "A scan that was planned for pqstream went to " + planned));
    }

    /**
     * Spark cuts splits by the settings of a relation's session. One that the user has set stays.
     */
    private static SparkSession splitting(SparkSession spark, ScanHints hints) {
      if (hints.expansion() <= 1) {
        return spark;
      }
      SparkSession own = Nodes.copyOf(spark);
      for (String setting :
          List.of("spark.sql.files.maxPartitionBytes", "spark.sql.files.openCostInBytes")) {
        if (own.conf().get(setting, (String) null) == null) {
          long usual = new SparkConf(false).getSizeAsBytes(setting, own.conf().get(setting));
          own.conf().set(setting, Math.max(SMALLEST_SPLIT, usual / hints.expansion()));
        }
      }
      return own;
    }
  }
}
