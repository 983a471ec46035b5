package io.pqstream.spark.large;

import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.Plans;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Plans a scan of large values by their decoded size, where that is far above their size on disk.
 * Spark would otherwise broadcast gigabytes, or give them to one task.
 *
 * <p>Spark takes both figures from the settings of a relation's session, so the relation gets a
 * session of its own. A setting that the user has made stays.
 */
final class HonestSizes {
  private static final String FACTOR = "spark.sql.sources.fileCompressionFactor";
  private static final String SPLIT_BYTES = "spark.sql.files.maxPartitionBytes";
  private static final String OPEN_COST = "spark.sql.files.openCostInBytes";

  /** Tells the relation from the one that it replaces, which Spark would otherwise keep. */
  private static final String MARK = "pqstream.decodedBytesPerStoredByte";

  private static final int LEAST_EXPANSION = 2;
  private static final long SMALLEST_SPLIT = 256 << 10;

  private final SparkSession spark;
  private final LargeColumns survey;

  HonestSizes(SparkSession spark, LargeColumns survey) {
    this.spark = spark;
    this.survey = survey;
  }

  LogicalPlan apply(LogicalPlan plan) {
    return resize(plan, plan.outputSet());
  }

  /** Takes the columns that the nodes above use. */
  private LogicalPlan resize(LogicalPlan node, AttributeSet used) {
    ParquetRelation relation = survey.relation(node);
    if (relation != null) {
      return relation.variableColumns().stream().anyMatch(used::contains)
          ? resize(relation, used)
          : node;
    }
    // Some nodes, such as a union, give their children's columns under other ids.
    boolean chooses = node instanceof Project || node instanceof Aggregate;
    return node.mapChildren(
        child ->
            resize(
                child,
                chooses
                    ? node.references()
                    : node.references().$plus$plus(passed(node, child, used))));
  }

  private static AttributeSet passed(LogicalPlan node, LogicalPlan child, AttributeSet used) {
    return child.outputSet().subsetOf(node.outputSet()) ? used : child.outputSet();
  }

  private LogicalPlan resize(ParquetRelation relation, AttributeSet used) {

    List<Attribute> all = Plans.output(relation.node());
    List<Attribute> read = all.stream().filter(used::contains).toList();
    List<Attribute> whole = relation.variableColumns().stream().filter(used::contains).toList();
    double expansion =
        (double)
                whole.stream()
                    .mapToLong(column -> survey.bytesPerRow(relation, column.name()))
                    .sum()
            / survey.storedBytesPerRow(relation);
    if (expansion < LEAST_EXPANSION
        || relation.options().containsKey(MARK)
        || whole.stream().noneMatch(column -> survey.isLarge(relation, column.name()))) {
      return relation.node();
    }
    SparkSession own = ByName.call(spark, "cloneSession");
    // Spark scales its estimate by the default sizes of the columns that are read.
    setIfUnset(own, FACTOR, expansion * defaultSize(all) / defaultSize(read));
    for (String setting : List.of(SPLIT_BYTES, OPEN_COST)) {
      long usual = new SparkConf(false).getSizeAsBytes(setting, own.conf().get(setting));
      setIfUnset(own, setting, Math.max(SMALLEST_SPLIT, (long) (usual / expansion)));
    }
    return relation.with(Map.of(MARK, String.valueOf(Math.round(expansion))), own);
  }

  private static void setIfUnset(SparkSession session, String setting, Object value) {
    if (session.conf().get(setting, (String) null) == null) {
      session.conf().set(setting, value.toString());
    }
  }

  private static long defaultSize(List<Attribute> columns) {
    return Long.BYTES + columns.stream().mapToLong(column -> column.dataType().defaultSize()).sum();
  }
}
