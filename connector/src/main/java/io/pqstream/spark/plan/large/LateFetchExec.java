package io.pqstream.spark.plan.large;

import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.plan.scan.ValueSource;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Partitions;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.shim.UnaryExec;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.write.TaskCopies;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Runs a {@link LateFetch}. Each row stays in its partition and its place. */
public final class LateFetchExec extends UnaryExec {
  private static final long serialVersionUID = 1L;
  private static final int MOST_READING_TASKS = 2000;
  private static final List<ScanMetric> METRICS =
      List.of(
          ScanMetric.PAGES_STREAMED,
          ScanMetric.PAGES_SKIPPED,
          ScanMetric.PEAK_READER_MEMORY,
          ScanMetric.BYTES_SPILLED,
          ScanMetric.FILES_FELL_BACK,
          ScanMetric.REQUESTS,
          ScanMetric.BYTES_FETCHED);

  private final LinkedHashMap<String, SQLMetric> metrics = new LinkedHashMap<>();

  @SuppressWarnings("serial") // It is a List.
  private final Seq<Expression> twins;

  @SuppressWarnings("serial")
  private final Seq<Attribute> fetched;

  private final FetchPlan plan;
  private transient @Nullable Map<Integer, ValueSource.Readers> readers;

  /** Spark copies a node through this constructor. */
  public LateFetchExec(
      scala.collection.Seq<Expression> twins,
      scala.collection.Seq<Attribute> fetched,
      FetchPlan plan,
      SparkPlan child) {
    super(child);
    this.twins = ScalaCollections.immutable(twins);
    this.fetched = ScalaCollections.immutable(fetched);
    this.plan = plan;
  }

  FetchPlan plan() {
    return plan;
  }

  /** See {@link FetchPlan#inspected}. */
  public @Nullable Set<String> inspected() {
    return plan.inspected();
  }

  /**
   * Returns a fetch that leaves values in their pages where it can, for the writer to take.
   *
   * @param places by the ordinal of a column that only the writer needs, its place in the files
   */
  public SparkPlan leavingToWriter(Map<Integer, Integer> places, boolean isWriterKnown) {
    int first = Nodes.output(child).size();
    Map<Integer, Integer> written = new HashMap<>();
    places.forEach(
        (column, place) -> {
          if (column >= first && plan.shapes().get(column - first).hasSeekableValues()) {
            written.put(column - first, place);
          }
        });
    SparkPlan leaving =
        new LateFetchExec(twins, fetched, plan.leaving(written, isWriterKnown), child);
    leaving.copyTagsFrom(this);
    return leaving;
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
  protected SparkPlan over(SparkPlan newChild) {
    return new LateFetchExec(twins, fetched, plan, newChild);
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics.isEmpty()) {
      metrics.put(FetchTask.ROWS, SQLMetrics.createMetric(sparkContext(), "number of output rows"));
      if (!plan.written().isEmpty()) {
        metrics.put(TaskCopies.METRIC, TaskCopies.newMetric(sparkContext()));
      }
      METRICS.forEach(metric -> metrics.put(metric.key(), metric.forNode(sparkContext())));
    }
    return ScalaCollections.toScala(metrics);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<FetchSource> sources = plan.sources();
    List<Attribute> input = Nodes.output(child);
    FetchTask.Factory tasks =
        new FetchTask.Factory(
            plan,
            ScalaCollections.toJava(twins).stream().map(twin -> Terms.bind(twin, input)).toList(),
            readers(),
            ScalaCollections.toJava(metrics()));
    StructType output = schema();
    RDD<InternalRow> rows = child.execute();
    long unseekable =
        sources.stream()
            .filter(source -> !source.sizes().isSeekable())
            .mapToLong(FetchSource::tableBytes)
            .sum();
    if (unseekable == 0
        || !plan.mayShuffle()
        || !movesReferences(child)
        || rows.getNumPartitions() == 0) {
      return Partitions.map(rows, own -> new FetchedRows(own, tasks.start(), output));
    }
    // Twice the scan's tasks, since the splits are dealt by their hashes.
    long splits =
        Math.max(sparkContext().defaultParallelism(), unseekable / conf().filesMaxPartitionBytes());
    return Deliveries.fetch(
            rows.toJavaRDD(),
            input.size(),
            tasks,
            (int) Math.min(2 * splits, MOST_READING_TASKS),
            output)
        .rdd();
  }

  /** These are kept, since they know the versions of the files that an earlier action scanned. */
  private synchronized Map<Integer, ValueSource.Readers> readers() {
    if (readers == null) {
      List<FetchSource> sources = plan.sources();
      int open = sources.size() > FetchedRows.MOST_READERS ? 1 : sources.size();
      Map<Integer, ValueSource.Readers> prepared = new HashMap<>();
      for (FetchSource source : sources) {
        prepared.computeIfAbsent(
            source.id(), id -> source.values().prepare(Nodes.session(this), open));
      }
      readers = prepared;
    }
    return readers;
  }

  /** Tells whether references may have left the task that scanned their rows. */
  private static boolean movesReferences(SparkPlan node) {
    List<SparkPlan> inputs = Nodes.children(node);
    boolean moves =
        node instanceof Exchange
            || node instanceof QueryStageExec
            || node instanceof ReusedExchangeExec
            || node instanceof TakeOrderedAndProjectExec
            || node instanceof CartesianProductExec;
    return (moves && References.areIn(node.schema()))
        || inputs.stream().anyMatch(LateFetchExec::movesReferences);
  }
}
