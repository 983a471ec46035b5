package io.pqstream.spark.plan.copy;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.Commands;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.task.CopyHint;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v1.StreamingFormat;
import io.pqstream.spark.v2.PqStreamScan;
import io.pqstream.spark.write.Handover;
import io.pqstream.spark.write.WritePreparation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Hands the writer the columns that a write only passes on, without making rows of them. It acts on
 * a write into one folder of a scan of pqstream's, with only filters and projections between.
 */
public final class ScanToWriter extends Rule<SparkPlan> {
  private final SparkSession spark;

  public ScanToWriter(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!(plan instanceof DataWritingCommandExec command
        && command.cmd() instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof PqStreamFileFormat
        && Commands.partitionColumns(write).isEmpty()
        && write.bucketSpec().isEmpty()
        && command.child() instanceof WriteFilesExec files)) {
      return plan;
    }
    SparkPlan passing = pass(write, files.child());
    return passing == null
        ? plan
        : Nodes.withChildren(plan, List.of(Nodes.withChildren(files, List.of(passing))));
  }

  private @Nullable SparkPlan pass(InsertIntoHadoopFsRelationCommand write, SparkPlan top) {
    List<SparkPlan> chain = new ArrayList<>();
    SparkPlan scan = top;
    while (scan instanceof FilterExec || scan instanceof ProjectExec) {
      chain.add(scan);
      scan = Nodes.children(scan).get(0);
    }
    Map<String, String> options = PqStreamFileFormat.toJava(write.options());
    if (!isOurs(scan)
        || !scan.supportsColumnar()
        || !PqStreamOptions.isOn(Setting.COPY_COLUMNS, spark, options)) {
      return null;
    }

    List<Attribute> scanned = Nodes.output(scan);
    List<Attribute> output = Nodes.output(top);
    List<Attribute> computed = new ArrayList<>();
    int[] origins = new int[output.size()];
    Map<String, Integer> outputs = new HashMap<>();
    Set<String> used = new HashSet<>();
    List<ExprId> scannedIds = ids(scanned);
    for (int i = 0; i < origins.length; i++) {
      origins[i] = scannedIds.indexOf(origin(output.get(i).exprId(), chain));
      if (origins[i] < 0) {
        origins[i] = ~computed.size();
        computed.add(output.get(i));
      } else if (outputs.putIfAbsent(scanned.get(origins[i]).name(), i) != null) {
        used.add(scanned.get(origins[i]).name());
      }
    }
    StructType schema = Commands.stored(write);
    WritePreparation.Preview files = outputs.isEmpty() ? null : preview(options, schema);
    if (files == null) {
      return null;
    }

    // From the top down, each projection keeps only what is computed above it.
    Set<ExprId> needed = new HashSet<>(ids(computed));
    IdentityHashMap<SparkPlan, List<NamedExpression>> kept = new IdentityHashMap<>();
    for (SparkPlan node : chain) {
      if (node instanceof ProjectExec project) {
        List<NamedExpression> results = Nodes.results(project);
        results.removeIf(result -> !needed.contains(result.exprId()));
        kept.put(node, results);
        needed.clear();
        results.forEach(result -> needed.addAll(ids(Terms.references((Expression) result))));
      } else {
        needed.addAll(ids(Terms.references(((FilterExec) node).condition())));
      }
    }
    List<Attribute> operands = new ArrayList<>(scanned);
    operands.removeIf(column -> !needed.contains(column.exprId()));
    operands.forEach(column -> used.add(column.name()));

    Handover handover =
        new Handover(schema, origins, operands.stream().mapToInt(scanned::indexOf).toArray());
    if (files.mayCopy()
        && scanned.stream().map(Attribute::name).distinct().count() == scanned.size()) {
      boolean filtered = chain.stream().anyMatch(FilterExec.class::isInstance);
      scan =
          tell(
              scan,
              new CopyHint(schema, files.layout(), files.keepsOldDates(), outputs, used, filtered));
    }
    Attribute number = Terms.alias(Literal.create(0L, DataTypes.LongType), "_row").toAttribute();
    SparkPlan rows =
        new BypassExec(ScalaCollections.toScala(with(operands, number)), handover, scan);
    for (int i = chain.size() - 1; i >= 0; i--) {
      List<NamedExpression> results = kept.get(chain.get(i));
      rows =
          results == null
              ? Nodes.withChildren(chain.get(i), List.of(rows))
              : Nodes.project(with(results, number), rows);
    }
    return new ScanToWriterExec(
        ScalaCollections.toScala(output), handover, Nodes.project(with(computed, number), rows));
  }

  /** A write that cannot be prepared is refused in its own time, if it runs at all. */
  private WritePreparation.@Nullable Preview preview(
      Map<String, String> options, StructType schema) {
    try {
      return WritePreparation.preview(spark, options, schema);
    } catch (Exception refusal) {
      return null;
    }
  }

  /** Returns the scan's column that a column above some operators is, or null if it is computed. */
  private static @Nullable ExprId origin(ExprId column, List<SparkPlan> chain) {
    ExprId id = column;
    for (SparkPlan node : chain) {
      if (node instanceof ProjectExec project) {
        List<NamedExpression> results = Nodes.results(project);
        if (!(Terms.valueOf(results.get(ids(results).indexOf(id))) instanceof Attribute below)) {
          return null;
        }
        id = below.exprId();
      }
    }
    return id;
  }

  private static boolean isOurs(SparkPlan node) {
    return (node instanceof FileSourceScanExec v1
            && v1.relation().fileFormat() instanceof StreamingFormat)
        || (node instanceof BatchScanExec v2 && v2.scan() instanceof PqStreamScan);
  }

  /** Only the files of a folder are copied. */
  private static SparkPlan tell(SparkPlan node, CopyHint hint) {
    if (node instanceof BatchScanExec v2 && v2.scan() instanceof PqStreamScan scan) {
      return Nodes.withScan(v2, scan.with(scan.session(), scan.hints().withCopy(hint)));
    }
    FileSourceScanExec v1 = (FileSourceScanExec) node;
    HadoopFsRelation files = v1.relation();
    return files.fileFormat() instanceof PqStreamFileFormat format
        ? Nodes.withRelation(
            v1,
            Plans.copy(
                files,
                files.dataSchema(),
                format.with(format.hints().withCopy(hint)),
                files.options()))
        : node;
  }

  private static List<ExprId> ids(List<? extends NamedExpression> columns) {
    return columns.stream()
        .map(NamedExpression::exprId)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static <T> List<T> with(List<? extends T> first, T last) {
    List<T> all = new ArrayList<>(first);
    all.add(last);
    return all;
  }
}
