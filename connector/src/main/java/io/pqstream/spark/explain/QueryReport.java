package io.pqstream.spark.explain;

import io.pqstream.read.type.ColumnType;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.plan.parquet.ParquetSwitch;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.report.Fallback.Taker;
import io.pqstream.spark.report.PlanNotes;
import io.pqstream.spark.shim.Commands;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.types.ReaderTypes;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.spark.v1.StreamingFormat;
import io.pqstream.spark.v2.PqStreamScan;
import io.pqstream.spark.write.WritePreparation;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.V2ExistingTableWriteExec;
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Lists the reads and writes of a plan with who does each and why, and then the notes of rules. */
public final class QueryReport {
  private static final String READ = "read";
  private static final String WRITE = "write";
  private static final String NOT_PARQUET = "it is not Parquet";

  /**
   * One row of the report.
   *
   * @param step {@code read}, {@code write}, {@code rule} or {@code warning}
   */
  public record Line(String step, String subject, String doneBy, @Nullable String detail) {
    @Override
    public String toString() {
      return step + " " + subject + ": " + doneBy + (detail == null ? "" : " (" + detail + ")");
    }
  }

  private final SparkSession spark;
  private final Function<Taker, @Nullable String> whyNotServed;
  private final Set<Line> lines = new LinkedHashSet<>();
  private final Set<Line> remarks = new LinkedHashSet<>();
  private final Set<LogicalPlan> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * Takes what tells why the session leaves all of Delta's or Iceberg's tables alone, if it does.
   */
  public QueryReport(SparkSession spark, Function<Taker, @Nullable String> whyNotServed) {
    this.spark = spark;
    this.whyNotServed = whyNotServed;
  }

  /** Plans a statement, and does not run it. */
  public List<Line> of(String sql) {
    try {
      return of(planned(spark.sessionState().sqlParser().parsePlan(sql)));
    } catch (ParseException e) {
      throw Unchecked.rethrow(e);
    }
  }

  public List<Line> of(Dataset<?> query) {
    return of(query.queryExecution().executedPlan());
  }

  public List<Line> of(SparkPlan plan) {
    visit(plan);
    lines.addAll(remarks);
    return List.copyOf(lines);
  }

  private SparkPlan planned(LogicalPlan plan) {
    return spark.sessionState().executePlan(plan, CommandExecutionMode.SKIP()).executedPlan();
  }

  private void visit(SparkPlan node) {
    addRemarks(node);
    if (node.logicalLink().isDefined()) {
      visit(node.logicalLink().get());
    }
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      visit(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      visit(stage.plan());
    } else if (node instanceof InMemoryTableScanExec cache) {
      visit(cache.relation().cachedPlan());
    } else if (node instanceof CommandResultExec result) {
      visit(result.commandPhysicalPlan());
    } else if (node instanceof ExecutedCommandExec command
        && command.cmd() instanceof CreateDataSourceTableAsSelectCommand create) {
      visit(planned(create.query()));
    } else if (node instanceof FileSourceScanExec scan) {
      lines.add(read(scan));
    } else if (node instanceof BatchScanExec scan) {
      lines.add(read(scan));
    } else if (node instanceof DataWritingCommandExec command
        && command.cmd() instanceof InsertIntoHadoopFsRelationCommand write) {
      lines.add(write(write));
    } else if (node instanceof V2ExistingTableWriteExec write
        && isFrom("org.apache.iceberg.", write.write())) {
      lines.add(iceberg(WRITE, write.write().description()));
    }
    Nodes.children(node).forEach(this::visit);
    Nodes.subqueryPlans(node).forEach(this::visit);
  }

  private void visit(LogicalPlan node) {
    if (seen.add(node)) {
      addRemarks(node);
      if (node instanceof HiveTableRelation table) {
        lines.add(sparks(READ, table.tableMeta().qualifiedName(), "Spark reads it through Hive"));
      }
      Nodes.children(node).forEach(this::visit);
    }
  }

  private void addRemarks(TreeNode<?> node) {
    PlanNotes.of(node, PlanNotes.Remark.class)
        .map(
            note ->
                new Line(
                    note.isWarning() ? "warning" : "rule",
                    note.subject(),
                    PqStreamFileFormat.NAME,
                    note.text()))
        .forEach(remarks::add);
  }

  private Line read(FileSourceScanExec scan) {
    HadoopFsRelation files = scan.relation();
    Map<String, String> options = PqStreamFileFormat.toJava(files.options());
    List<Path> roots = Nodes.roots(files);
    String subject =
        scan.tableIdentifier().isDefined()
            ? scan.tableIdentifier().get().unquotedString()
            : roots.size() == 1
                ? roots.get(0).toString()
                : roots.size() + " paths" + (roots.isEmpty() ? "" : ", such as " + roots.get(0));
    return files.fileFormat() instanceof StreamingFormat
        ? ourRead(scan, subject, options, scan.requiredSchema())
        : noted(scan, READ, subject)
            .orElseGet(() -> left(READ, subject, files.fileFormat(), options));
  }

  private Line read(BatchScanExec node) {
    String subject = node.table().name();
    if (node.scan() instanceof PqStreamScan scan) {
      return ourRead(
          node,
          subject.substring(subject.indexOf(' ') + 1),
          scan.table().options(),
          scan.readSchema());
    }
    if (isFrom("org.apache.iceberg.", node.table())) {
      return iceberg(READ, subject);
    }
    return noted(node, READ, subject)
        .orElseGet(
            () ->
                sparks(
                    READ,
                    subject,
                    node.scan() instanceof ParquetScan
                        ? "parquet is not in spark.sql.sources.useV1SourceList"
                        : "pqstream does not serve this source"));
  }

  private Line ourRead(
      SparkPlan scan, String subject, Map<String, String> options, StructType columns) {
    String forced = Fallback.forcedBy(PqStreamOptions.of(spark, options));
    if (forced != null) {
      return sparks(READ, subject, forced);
    }
    if (TypeTrees.anyMatch(
        columns,
        type ->
            TypeTrees.children(type).isEmpty()
                && ReaderTypes.of(type) instanceof ColumnType.Unknown)) {
      return sparks(READ, subject, "a column has a type that is newer than pqstream");
    }
    String key = ScanMetric.FILES_FELL_BACK.key();
    long files = scan.metrics().contains(key) ? scan.metrics().apply(key).value() : 0;
    return ours(
        READ,
        subject,
        files <= 0
            ? null
            : "Spark's own reader took "
                + files
                + " of its files, and the executors' logs say why");
  }

  private Line write(InsertIntoHadoopFsRelationCommand write) {
    String subject = write.outputPath().toString();
    Map<String, String> options = PqStreamFileFormat.toJava(write.options());
    if (!(write.fileFormat() instanceof PqStreamFileFormat)) {
      return noted(write, WRITE, subject)
          .orElseGet(() -> left(WRITE, subject, write.fileFormat(), options));
    }
    String reason =
        WritePreparation.check(
            spark, options, Commands.stored(write), write.dynamicPartitionOverwrite());
    return reason == null ? ours(WRITE, subject, null) : sparks(WRITE, subject, reason);
  }

  /** Explains a format that no rule has touched. */
  private Line left(String step, String subject, FileFormat format, Map<String, String> options) {
    if (!(format instanceof ParquetFileFormat)) {
      return sparks(step, subject, NOT_PARQUET);
    }
    if (isFrom("org.apache.spark.sql.delta.", format)) {
      return new Line(step, subject, Taker.DELTA.owner(), whyNotServed.apply(Taker.DELTA));
    }
    if (!ParquetSwitch.isPlainParquet(format)) {
      return sparks(step, subject, "pqstream does not know " + format.getClass().getName());
    }
    if (!ParquetSwitch.isIn(spark)) {
      return sparks(step, subject, "the session does not have the switch");
    }
    Setting off =
        ParquetSwitch.isOn(spark, options) ? Setting.REPLACE_WRITES : Setting.REPLACE_PARQUET;
    return sparks(
        step,
        subject,
        step.equals(READ) && off == Setting.REPLACE_WRITES
            ? "it is a table's log"
            : off.option() + " is false");
  }

  /** Iceberg decides for each file, in the task that opens it. */
  private Line iceberg(String step, String subject) {
    String reason = whyNotServed.apply(Taker.ICEBERG);
    if (reason == null) {
      reason = Fallback.forcedBy(PqStreamOptions.of(spark, Map.of()));
    }
    return reason == null
        ? ours(
            step, subject, "its Parquet files, but for any that a task leaves to Iceberg and logs")
        : new Line(step, subject, Taker.ICEBERG.owner(), reason);
  }

  private static Optional<Line> noted(TreeNode<?> node, String step, String subject) {
    return PlanNotes.of(node, Fallback.class)
        .findFirst()
        .map(left -> new Line(step, subject, left.taker().owner(), left.reason()));
  }

  private static Line ours(String step, String subject, @Nullable String detail) {
    return new Line(step, subject, PqStreamFileFormat.NAME, detail);
  }

  private static Line sparks(String step, String subject, String reason) {
    return new Line(step, subject, Taker.SPARK_READER.owner(), reason);
  }

  private static boolean isFrom(String library, Object part) {
    return part.getClass().getName().startsWith(library);
  }
}
