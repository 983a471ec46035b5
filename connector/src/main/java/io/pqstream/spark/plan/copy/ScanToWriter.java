package io.pqstream.spark.plan.copy;

import io.pqstream.spark.plan.large.LateFetchExec;
import io.pqstream.spark.plan.scan.ScannedTables;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.shim.Lists;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.task.CopyHint;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v2.PqStreamScan;
import io.pqstream.spark.write.Handover;
import io.pqstream.spark.write.WritePreparation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.DataTypes;

/**
 * Hands the writer the columns that a write only passes on, without making rows of them. It acts
 * where only filters and projections stand between a scan or a late fetch and the write.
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
    ScannedTables tables = new ScannedTables(spark, formats);
    Passage passage = Passage.at(Nodes.children(consumer).get(0));
    SparkPlan source = passage.source();
    boolean mayPass =
        source instanceof LateFetchExec
            ? !passage.filters()
            : source.supportsColumnar() && tables.of(source) != null;
    PlannedWrite write = mayPass ? PlannedWrite.of(plan, spark, tables) : null;
    if (write == null) {
      return plan;
    }
    SparkPlan input =
        source instanceof LateFetchExec fetch
            ? fromFetch(write, passage, fetch)
            : fromScan(write, passage);
    SparkPlan changed = Nodes.withChildren(consumer, List.of(input));
    return consumer instanceof WriteFilesExec
        ? Nodes.withChildren(plan, List.of(changed))
        : changed;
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

  private static SparkPlan fromScan(PlannedWrite write, Passage passage) {
    SparkPlan scan = passage.source();
    List<Attribute> scanned = Nodes.output(scan);
    List<Attribute> output = Nodes.output(passage.top());
    List<Attribute> computed = new ArrayList<>();
    int[] origins = passage.origins();
    Map<String, Integer> outputs = new HashMap<>();
    Set<String> used = new HashSet<>();
    for (int i = 0; i < origins.length; i++) {
      if (origins[i] < 0) {
        origins[i] = ~computed.size();
        computed.add(output.get(i));
      } else if (outputs.putIfAbsent(scanned.get(origins[i]).name(), i) != null) {
        used.add(scanned.get(origins[i]).name());
      }
    }
    if (outputs.isEmpty() || !write.takesRowsAsGiven()) {
      return passage.top();
    }
    Passage.Narrowed narrowed = passage.narrowedTo(computed);
    List<Attribute> operands = narrowed.operands();
    operands.forEach(column -> used.add(column.name()));
    WritePreparation.Preview files = write.files();
    if (files != null
        && files.mayCopy()
        && scanned.stream().map(Attribute::name).distinct().count() == scanned.size()) {
      scan =
          tell(
              scan,
              new CopyHint(
                  write.stored(),
                  files.layout(),
                  files.keepsOldDates(),
                  outputs,
                  used,
                  passage.filters()));
    }
    Handover handover =
        new Handover(
            write.stored(), origins, operands.stream().mapToInt(scanned::indexOf).toArray());
    Attribute number = Terms.alias(Literal.create(0L, DataTypes.LongType), "_row").toAttribute();
    SparkPlan rows =
        new BypassExec(ScalaCollections.toScala(Lists.plus(operands, number)), handover, scan);
    for (int i = passage.operators().size() - 1; i >= 0; i--) {
      rows =
          passage.operators().get(i) instanceof FilterExec filter
              ? Nodes.withChildren(filter, List.of(rows))
              : Nodes.project(Lists.plus(narrowed.results().get(i), number), rows);
    }
    return new ScanToWriterExec(
        ScalaCollections.toScala(output),
        handover,
        Nodes.project(Lists.plus(computed, number), rows));
  }

  /** Only the chunks of a folder's files are copied. */
  private static SparkPlan tell(SparkPlan node, CopyHint hint) {
    if (node instanceof BatchScanExec v2 && v2.scan() instanceof PqStreamScan scan) {
      return Nodes.withScan(v2, scan.with(scan.session(), scan.hints().withCopy(hint)));
    }
    return node instanceof FileSourceScanExec v1
            && v1.relation().fileFormat() instanceof PqStreamFileFormat format
        ? Nodes.withRelation(
            v1,
            Plans.copy(
                v1.relation(),
                v1.relation().dataSchema(),
                format.with(format.hints().withCopy(hint)),
                v1.relation().options()))
        : node;
  }
}
