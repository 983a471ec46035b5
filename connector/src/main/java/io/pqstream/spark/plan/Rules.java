package io.pqstream.spark.plan;

import static io.pqstream.spark.shim.SparkInternal.COMMAND_REWRITING;
import static io.pqstream.spark.shim.SparkInternal.COMPUTE;
import static io.pqstream.spark.shim.SparkInternal.FILE_FORMAT;
import static io.pqstream.spark.shim.SparkInternal.FILE_TABLE;
import static io.pqstream.spark.shim.SparkInternal.LARGE_VALUES;
import static io.pqstream.spark.shim.SparkInternal.PLAN_REWRITING;
import static io.pqstream.spark.shim.SparkInternal.PUSHDOWN;
import static io.pqstream.spark.shim.SparkInternal.PYTHON_BATCHES;
import static io.pqstream.spark.shim.SparkInternal.SCAN_METRICS;
import static io.pqstream.spark.shim.SparkInternal.SHOWN_VALUES;

import io.pqstream.spark.batches.BoundPythonBatches;
import io.pqstream.spark.plan.check.WriteCheck;
import io.pqstream.spark.plan.compute.ComputeInScans;
import io.pqstream.spark.plan.copy.KeepFooterKeys;
import io.pqstream.spark.plan.copy.ScanToWriter;
import io.pqstream.spark.plan.large.DeferLargeValues;
import io.pqstream.spark.plan.large.LateFetch;
import io.pqstream.spark.plan.large.MemoryWarnings;
import io.pqstream.spark.plan.large.ParkLargeValues;
import io.pqstream.spark.plan.large.SpreadFetches;
import io.pqstream.spark.plan.parquet.AskForBatches;
import io.pqstream.spark.plan.parquet.ReplaceInference;
import io.pqstream.spark.plan.parquet.ReplaceParquet;
import io.pqstream.spark.plan.parquet.ReplaceSink;
import io.pqstream.spark.plan.pushdown.Pushdown;
import io.pqstream.spark.plan.pushdown.VariantFields;
import io.pqstream.spark.plan.scan.HintedScan;
import io.pqstream.spark.plan.scan.TableFormat;
import io.pqstream.spark.plan.show.ShortenShownValues;
import io.pqstream.spark.shim.RuleSlot;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.v1.FormatLists;
import io.pqstream.spark.v1.NameFolder;
import io.pqstream.spark.v1.NodeMetrics;
import io.pqstream.spark.v2.LatePruning;
import io.pqstream.spark.v2.RefreshViews;
import io.pqstream.spark.v2.VariantPushdown;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;

/** Every rule that pqstream gives a session, in the order in which Spark runs them. */
public final class Rules {
  /** The ways in which a session comes to pqstream. */
  public enum Entry {
    /** A query names the format. */
    FORMAT,
    /** {@code enable} is called on a session that has started. */
    ENABLE,
    /** The session starts with the plug-in or the extension. */
    EXTENSION
  }

  private static final Set<Entry> ALWAYS = EnumSet.allOf(Entry.class);
  private static final Set<Entry> BY_NAME = EnumSet.of(Entry.FORMAT);
  private static final Set<Entry> SWITCH = EnumSet.of(Entry.ENABLE, Entry.EXTENSION);
  private static final Set<Entry> STARTED = EnumSet.of(Entry.ENABLE);
  private static final Set<Entry> STARTING = EnumSet.of(Entry.EXTENSION);

  private static final Rules FOLDERS = new Rules(List.of());

  /**
   * One rule: where it runs, for which sessions, and the internals without which it is left out.
   */
  private record Line<T>(
      RuleSlot slot,
      Set<Entry> entries,
      Class<T> type,
      Function<SparkSession, T> rule,
      List<SparkInternal> needs) {
    boolean isFor(Entry entry) {
      return entries.contains(entry) && needs.stream().allMatch(SparkInternal::isLinked);
    }
  }

  private final List<Line<?>> lines = new ArrayList<>();
  private final List<TableFormat> formats;

  /** Returns the rules for sessions that serve no tables of other libraries. */
  public static Rules forFolders() {
    return FOLDERS;
  }

  /** Takes the kinds of table that the sessions serve. */
  public Rules(List<TableFormat> formats) {
    this.formats = formats;

    // Schemas are inferred as paths are resolved, and a sink is fixed before the optimizer sees it.
    add(
        RuleSlot.BEFORE_RESOLUTION,
        SWITCH,
        ReplaceInference.class,
        ReplaceInference::new,
        PLAN_REWRITING,
        COMMAND_REWRITING,
        FILE_FORMAT);
    add(
        RuleSlot.AFTER_RESOLUTION,
        SWITCH,
        ReplaceSink.class,
        spark -> new ReplaceSink(),
        PLAN_REWRITING,
        COMMAND_REWRITING,
        FILE_FORMAT);
    add(
        RuleSlot.AFTER_RESOLUTION,
        BY_NAME,
        RefreshViews.class,
        spark -> new RefreshViews(),
        FILE_TABLE);

    // The analysed plan stays Spark's, and with it views and the cache's keys. All later rules
    // know a scan by the format that this gives it.
    add(RuleSlot.OPERATORS, STARTING, ReplaceParquet.class, ReplaceParquet::new, PLAN_REWRITING);

    // Filters have reached their scans, and the scans are not built, so their columns can still
    // change.
    add(
        RuleSlot.BEFORE_SCANS,
        STARTING,
        DeferLargeValues.class,
        spark -> new DeferLargeValues(formats),
        PLAN_REWRITING,
        LARGE_VALUES);

    // Spark's own rule, which comes next, then moves the fields on into the scan.
    add(
        RuleSlot.BEFORE_SCANS,
        STARTING,
        VariantFields.class,
        spark -> new VariantFields(formats),
        PLAN_REWRITING,
        LARGE_VALUES);

    // A session that has started takes rules only here.
    add(
        RuleSlot.AFTER_OPTIMIZER,
        STARTED,
        ReplaceParquet.class,
        ReplaceParquet::new,
        PLAN_REWRITING);

    // It must know which writes are ours.
    add(
        RuleSlot.AFTER_OPTIMIZER,
        ALWAYS,
        KeepFooterKeys.class,
        spark -> new KeepFooterKeys(),
        PLAN_REWRITING,
        COMMAND_REWRITING);
    // These move a scan to the V1 route, which must be settled before the scan is told anything.
    add(
        RuleSlot.AFTER_OPTIMIZER,
        BY_NAME,
        VariantPushdown.class,
        spark -> new VariantPushdown(),
        PLAN_REWRITING);
    add(
        RuleSlot.AFTER_OPTIMIZER,
        BY_NAME,
        LatePruning.class,
        spark -> new LatePruning(),
        PLAN_REWRITING);
    add(
        RuleSlot.AFTER_OPTIMIZER,
        BY_NAME,
        NameFolder.class,
        spark -> new NameFolder(),
        PLAN_REWRITING);
    // Last, since a hint holds only for the plan from which it was drawn.
    add(
        RuleSlot.AFTER_OPTIMIZER,
        ALWAYS,
        Pushdown.class,
        spark -> new Pushdown(formats),
        PLAN_REWRITING,
        PUSHDOWN);
    // It changes neither rows nor their order, and leaves a late fetch's few rows to that.
    add(
        RuleSlot.AFTER_OPTIMIZER,
        SWITCH,
        ShortenShownValues.class,
        ShortenShownValues::new,
        PLAN_REWRITING,
        SHOWN_VALUES);

    // It must know which writes are ours, and see all that the rules above have added.
    add(RuleSlot.STRATEGIES, ALWAYS, WriteCheck.class, spark -> new WriteCheck(false));
    add(RuleSlot.STRATEGIES, STARTING, WriteCheck.class, spark -> new WriteCheck(true));
    add(
        RuleSlot.STRATEGIES,
        ALWAYS,
        HintedScan.Strategy.class,
        spark -> new HintedScan.Strategy(formats),
        PLAN_REWRITING,
        PUSHDOWN);
    add(
        RuleSlot.STRATEGIES,
        STARTING,
        LateFetch.Strategy.class,
        spark -> new LateFetch.Strategy(),
        PLAN_REWRITING,
        LARGE_VALUES);

    // An adaptive plan is whole only here, and any other only below.
    add(
        RuleSlot.BEFORE_STAGES,
        STARTING,
        MemoryWarnings.class,
        spark -> new MemoryWarnings(formats),
        PLAN_REWRITING,
        LARGE_VALUES);

    // After Spark has merged the partitions that this cuts again.
    add(
        RuleSlot.STAGES,
        STARTING,
        SpreadFetches.class,
        spark -> new SpreadFetches(),
        PLAN_REWRITING,
        LARGE_VALUES);

    add(
        RuleSlot.BEFORE_ROWS,
        STARTING,
        MemoryWarnings.class,
        spark -> new MemoryWarnings(formats),
        PLAN_REWRITING,
        LARGE_VALUES);

    // Spark must know by now that a bounded UDF wants rows.
    add(
        RuleSlot.BEFORE_ROWS,
        STARTING,
        BoundPythonBatches.RowsFirst.class,
        BoundPythonBatches.RowsFirst::new,
        PYTHON_BATCHES);
    // The next two rules act only on batches.
    add(
        RuleSlot.BEFORE_ROWS,
        STARTING,
        AskForBatches.class,
        spark -> new AskForBatches(spark, formats),
        PLAN_REWRITING);
    // The scan below a write has its last hints, and nothing else will come between them.
    add(
        RuleSlot.BEFORE_ROWS,
        ALWAYS,
        ScanToWriter.class,
        spark -> new ScanToWriter(spark, formats),
        PLAN_REWRITING,
        COMMAND_REWRITING,
        SparkInternal.PARQUET_WRITER,
        SparkInternal.COPYING);
    // A conversion to rows would come between this rule's nodes and their scans, if it ran sooner.
    add(
        RuleSlot.AFTER_ROWS,
        ALWAYS,
        ComputeInScans.class,
        spark -> new ComputeInScans(formats),
        SCAN_METRICS,
        COMPUTE);
    // Every sort is in place, and those that the rule above has replaced are gone.
    add(
        RuleSlot.AFTER_ROWS,
        STARTING,
        ParkLargeValues.class,
        spark -> new ParkLargeValues(formats),
        PLAN_REWRITING,
        LARGE_VALUES);
    // Nothing may come between a Python operator and the nodes that this gives it.
    add(
        RuleSlot.AFTER_ROWS,
        STARTING,
        BoundPythonBatches.class,
        BoundPythonBatches::new,
        PYTHON_BATCHES);
    // Last, since a copy of a scan would lose them.
    add(RuleSlot.AFTER_ROWS, ALWAYS, NodeMetrics.class, spark -> new NodeMetrics(), SCAN_METRICS);
  }

  private <T> void add(
      RuleSlot slot,
      Set<Entry> entries,
      Class<T> type,
      Function<SparkSession, T> rule,
      SparkInternal... needs) {
    lines.add(new Line<>(slot, entries, type, rule, List.of(needs)));
  }

  /** Gives the rules to the sessions that start with these extensions. */
  public void inject(SparkSessionExtensions extensions) {
    for (RuleSlot slot : RuleSlot.values()) {
      if (slot.hasExtensionPoint()) {
        slot.asListed(
                lines.stream()
                    .filter(line -> line.slot == slot && line.isFor(Entry.EXTENSION))
                    .toList())
            .forEach(line -> slot.inject(extensions, line.rule));
      }
    }
    if (PLAN_REWRITING.isLinked()
        && !RuleSlot.BEFORE_RESOLUTION.exists()
        && COMMAND_REWRITING.isLinked()
        && FILE_FORMAT.isLinked()) {
      // Spark 3.5 infers a schema before it has an analyzer.
      ReplaceInference.byAlias();
    }
    formats.forEach(format -> format.inject(extensions));
    RuleSlot.onStart(extensions, spark -> addTo(spark, Entry.EXTENSION));
  }

  /**
   * Gives sessions that merely have the jar what a first use of the format needs at once: the check
   * of a write, and the settings by which Spark allows a new table's defaults.
   */
  public static void injectForFormat(SparkSessionExtensions extensions) {
    // On a fork, a job that never names pqstream must not meet a call that does not link.
    if (COMMAND_REWRITING.missingMember() == null) {
      RuleSlot.STRATEGIES.inject(extensions, spark -> new WriteCheck(false));
      RuleSlot.onStart(extensions, FormatLists::join);
    }
  }

  /** Gives a session that has started the rules that it lacks. */
  public void addTo(SparkSession spark, Entry entry) {
    if (entry == Entry.FORMAT) {
      FormatLists.join(spark);
    } else if (Stream.of(PLAN_REWRITING, COMMAND_REWRITING, FILE_FORMAT)
            .allMatch(SparkInternal::isLinked)
        && (!RuleSlot.BEFORE_RESOLUTION.exists()
            || spark.conf().get("spark.sql.catalogImplementation").equals("hive"))) {
      // There paths are resolved before any rule of ours can run.
      ReplaceInference.byAlias();
    }
    for (RuleSlot slot : RuleSlot.values()) {
      List<Line<?>> inSlot =
          slot.asListed(lines.stream().filter(line -> line.slot == slot).toList());
      // Strategies are also added here, where they come before any that know fewer tables.
      if (!(entry == Entry.EXTENSION && slot.hasExtensionPoint() && slot != RuleSlot.STRATEGIES)
          && inSlot.stream().anyMatch(line -> line.isFor(entry))) {
        slot.update(spark, present -> ordered(present, inSlot, spark, entry));
      }
    }
  }

  /** Returns the rules of others, and then ours in their order. An extension's know more tables. */
  private static List<Object> ordered(
      List<Object> present, List<Line<?>> inSlot, SparkSession spark, Entry entry) {
    List<Object> all = new ArrayList<>(present);
    for (Line<?> line : inSlot) {
      Object rule = present.stream().filter(line.type::isInstance).findFirst().orElse(null);
      all.removeIf(line.type::isInstance);
      if (line.isFor(entry) && (rule == null || entry == Entry.EXTENSION)) {
        rule = line.rule.apply(spark);
      }
      if (rule != null) {
        all.add(rule);
      }
    }
    return all;
  }
}
