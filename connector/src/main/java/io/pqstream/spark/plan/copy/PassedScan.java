package io.pqstream.spark.plan.copy;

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
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Plans the {@link Handover} from one scan to a write. */
final class PassedScan {
  private final PlannedWrite write;
  private final Passage passage;
  private final List<Attribute> scanned;

  /** See {@link Handover#Handover}. */
  private final int[] origins;

  /** What Spark's operators give at the top, before the number. */
  private final List<NamedExpression> results = new ArrayList<>();

  private final List<Attribute> computed = new ArrayList<>();

  /** See {@link CopyHint}. */
  private final Map<String, Integer> outputs = new HashMap<>();

  private final Set<String> used = new HashSet<>();

  private PassedScan(PlannedWrite write, Passage passage) {
    this.write = write;
    this.passage = passage;
    this.scanned = Nodes.output(passage.source());
    this.origins = new int[write.stored().length()];
    List<Attribute> columns = Nodes.output(passage.top());
    int[] sources = passage.origins();
    for (int i = 0; i < sources.length; i++) {
      add(columns.get(i), sources[i], write.takesRowsAsGiven() ? i : write.places().get(i));
    }
  }

  /** Returns the write's new input, or null if no column can be passed on. */
  static @Nullable SparkPlan plan(PlannedWrite write, Passage passage, FileOrder order) {
    // The rows of a bucketed write must hold the columns that choose their bucket.
    if (!write.takesRowsAsGiven()
        && write.places().stream().filter(place -> place >= 0).count() < write.stored().length()) {
      return null;
    }
    PassedScan passed = new PassedScan(write, passage);
    return passed.outputs.isEmpty() ? null : passed.plan(order);
  }

  /** Takes a column's ordinal in the scan and its place in the files, each negative for none. */
  private void add(Attribute column, int source, int place) {
    if (source < 0
        || place < 0
        || !(write.takesRowsAsGiven() || write.stored().fields()[place].nullable())) {
      if (place >= 0) {
        origins[place] = ~results.size();
      }
      results.add(column);
      computed.add(column);
      return;
    }
    origins[place] = source;
    if (outputs.putIfAbsent(scanned.get(source).name(), place) != null) {
      used.add(scanned.get(source).name());
    }
    if (!write.takesRowsAsGiven()) {
      results.add(Terms.alias(new Literal(null, column.dataType()), column.name()));
    }
  }

  private SparkPlan plan(FileOrder order) {
    Passage.Narrowed narrowed = passage.narrowedTo(computed);
    List<Attribute> operands = narrowed.operands();
    operands.forEach(column -> used.add(column.name()));
    Handover handover =
        new Handover(
            write.stored(),
            origins,
            operands.stream().mapToInt(scanned::indexOf).toArray(),
            /* isBeside= */ !write.takesRowsAsGiven());
    Attribute number = Terms.alias(Literal.create(0L, DataTypes.LongType), "_row").toAttribute();
    SparkPlan rows =
        new BypassExec(
            ScalaCollections.toScala(Lists.plus(operands, number)), handover, order, scan());
    for (int i = passage.operators().size() - 1; i >= 0; i--) {
      rows =
          passage.operators().get(i) instanceof FilterExec filter
              ? Nodes.withChildren(filter, List.of(rows))
              : Nodes.project(Lists.plus(narrowed.results().get(i), number), rows);
    }
    return new ScanToWriterExec(
        ScalaCollections.toScala(Nodes.output(passage.top())),
        handover,
        Nodes.project(Lists.plus(results, number), rows));
  }

  private SparkPlan scan() {
    WritePreparation.Preview files = write.files();
    if (files == null
        || !files.mayCopy()
        || scanned.stream().map(Attribute::name).distinct().count() < scanned.size()) {
      return passage.source();
    }
    return tell(
        passage.source(),
        new CopyHint(
            write.stored(),
            files.layout(),
            files.keepsOldDates(),
            outputs,
            used,
            passage.filters()));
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
