package io.pqstream.spark.plan.copy;

import io.pqstream.spark.plan.large.LateFetchExec;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.v1.PqStreamFileFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.jspecify.annotations.Nullable;

/**
 * Hands the writer the columns that a write only passes on, without making rows of them. It acts
 * where only filters and projections stand between a scan or a late fetch and the write, or above
 * them a sort that a {@link FileOrder} replaces.
 */
public final class ScanToWriter extends Rule<SparkPlan> {
  private final SparkSession spark;
  private final List<TableFormat> formats;

  public ScanToWriter(SparkSession spark, List<TableFormat> formats) {
    this.spark = spark;
    this.formats = formats;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan consumer = PlannedWrite.consumerIn(plan);
    if (consumer == null) {
      return asInputOfTable(plan);
    }
    SparkPlan input = newInput(plan, Nodes.children(consumer).get(0));
    if (input == null) {
      return plan;
    }
    SparkPlan changed = Nodes.withChildren(consumer, List.of(input));
    return consumer instanceof WriteFilesExec
        ? Nodes.withChildren(plan, List.of(changed))
        : changed;
  }

  /** Returns null if a write must have its rows as they are. */
  private @Nullable SparkPlan newInput(SparkPlan plan, SparkPlan rows) {
    ScannedTables tables = new ScannedTables(spark, formats);
    SortExec sort = rows instanceof SortExec local && !local.global() ? local : null;
    Passage passage = Passage.at(sort == null ? rows : sort.child());
    if (passage.source() instanceof LateFetchExec fetch && sort == null && !passage.filters()) {
      PlannedWrite write = PlannedWrite.of(plan, spark, tables);
      return write == null ? null : fromFetch(write, passage, fetch);
    }
    passage = inBatches(passage);
    ScannedTable table = passage.source().supportsColumnar() ? tables.of(passage.source()) : null;
    if (table == null) {
      return null;
    }
    FileOrder order = sort == null ? FileOrder.AS_PLANNED : FileOrder.of(sort, passage, table);
    if (order == null) {
      return null;
    }
    PlannedWrite write = PlannedWrite.of(plan, spark, tables);
    return write == null ? null : PassedScan.plan(write, passage, order);
  }

  /**
   * Spark asks a scan of many fields for rows, since its generated code would be too long. Here
   * that code gets only the few that it uses. The limit is a setting of the relation's session.
   */
  private static Passage inBatches(Passage passage) {
    if (!(passage.source() instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof PqStreamFileFormat format
        && WholeStageCodegenExec.isTooManyFields(scan.conf(), scan.schema()))) {
      return passage;
    }
    SparkSession own = Nodes.copyOf(scan.relation().sparkSession());
    own.conf().set("spark.sql.codegen.maxFields", Integer.MAX_VALUE);
    // Spark would not put it below the operators, since it equals their scan.
    SparkPlan batches = Nodes.withRelation(scan, Plans.copy(scan.relation(), format, own));
    return new Passage(passage.top(), passage.operators(), batches);
  }

  /** Takes any plan, which may be the last adaptive stage below a write to a table. */
  private static SparkPlan asInputOfTable(SparkPlan plan) {
    Passage passage = Passage.at(plan);
    if (!(passage.source() instanceof LateFetchExec fetch) || passage.filters()) {
      return plan;
    }
    Set<String> inspected = fetch.inspected();
    return inspected == null
        ? plan
        : fromFetch(PlannedWrite.ofTable(plan.schema(), inspected), passage, fetch);
  }

  /** A value may be left in its page if nothing but one column of the files needs it. */
  private static SparkPlan fromFetch(PlannedWrite write, Passage passage, LateFetchExec fetch) {
    int[] origins = passage.origins();
    List<Attribute> output = Nodes.output(passage.top());
    Map<Integer, Integer> places = new HashMap<>();
    List<Attribute> needed = new ArrayList<>();
    for (int i = 0; i < origins.length; i++) {
      int place = write.places().get(i);
      if (origins[i] < 0 || place < 0 || places.putIfAbsent(origins[i], place) != null) {
        needed.add(output.get(i));
      }
    }
    List<Attribute> given = Nodes.output(fetch);
    passage.narrowedTo(needed).operands().forEach(used -> places.remove(given.indexOf(used)));
    return passage.over(fetch.leavingToWriter(places, /* isWriterKnown= */ write.files() != null));
  }
}
