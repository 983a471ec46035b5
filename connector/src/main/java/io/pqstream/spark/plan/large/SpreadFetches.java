package io.pqstream.spark.plan.large;

import io.pqstream.spark.plan.scan.References;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Plans;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.math.BigInt;

/**
 * Gives a stage that fetches values the tasks that it would have had for them. Adaptive execution
 * sees only the references in its shuffles, and would leave all the values to one task.
 */
public final class SpreadFetches extends Rule<SparkPlan> {
  private static final String ADVISORY_BYTES = "spark.sql.adaptive.advisoryPartitionSizeInBytes";

  /** The least bytes of values for which an idle core is given a task. */
  private static final long LEAST_BYTES = 1 << 20;

  @Override
  public SparkPlan apply(SparkPlan stage) {
    long bytesPerRow =
        all(stage, LateFetchExec.class)
            .mapToLong(fetch -> fetch.plan().bytesPerRow())
            .max()
            .orElse(0);
    long advisory = bytesPerRow == 0 ? 0 : advisoryBytes();
    double most = 1;
    for (AQEShuffleReadExec read :
        bytesPerRow == 0
            ? List.<AQEShuffleReadExec>of()
            : all(stage, AQEShuffleReadExec.class).toList()) {
      if (read.child() instanceof QueryStageExec shuffle && References.areIn(read.schema())) {
        double bytes =
            shuffle.getRuntimeStatistics().rowCount().fold(() -> 0.0, BigInt::doubleValue)
                * bytesPerRow;
        double tasks =
            Math.max(
                bytes / advisory,
                Math.min(stage.sparkContext().defaultParallelism(), bytes / LEAST_BYTES));
        most = Math.max(most, tasks / Math.max(1, Nodes.partitions(read).size()));
      }
    }
    int pieces = (int) Math.ceil(most);
    // The sides of a join have the same ranges, and so are cut alike.
    return pieces == 1
        ? stage
        : stage.transformUp(
            Plans.total(
                node ->
                    node instanceof AQEShuffleReadExec read
                        ? Nodes.withPartitions(
                            read,
                            Nodes.partitions(read).stream()
                                .flatMap(each -> cut(each, pieces))
                                .toList())
                        : node));
  }

  /**
   * A rebalance also splits the rows of one key, by their size. This has one that feeds a fetch
   * split its references as it would their values.
   */
  static LogicalPlan rebalancedFor(long growth, LogicalPlan node) {
    // Spark takes no size for one that is given its number of partitions.
    if (node instanceof RebalancePartitions rebalance && rebalance.optNumPartitions().isEmpty()) {
      long bytes =
          rebalance.optAdvisoryPartitionSize().isDefined()
              ? (Long) rebalance.optAdvisoryPartitionSize().get()
              : advisoryBytes();
      return Nodes.withAdvisorySize(rebalance, Math.max(1, bytes / growth));
    }
    return node instanceof Project || node instanceof Sort
        ? node.mapChildren(child -> rebalancedFor(growth, child))
        : node;
  }

  private static long advisoryBytes() {
    return new SparkConf(false)
        .getSizeAsBytes(ADVISORY_BYTES, SQLConf.get().getConfString(ADVISORY_BYTES));
  }

  private static <T> Stream<T> all(SparkPlan node, Class<T> kind) {
    return Stream.concat(
        Stream.of(node).filter(kind::isInstance).map(kind::cast),
        Nodes.children(node).stream().flatMap(child -> all(child, kind)));
  }

  private static Stream<ShufflePartitionSpec> cut(ShufflePartitionSpec partition, int pieces) {
    if (partition instanceof CoalescedPartitionSpec reducers) {
      int count = Math.min(pieces, reducers.endReducerIndex() - reducers.startReducerIndex());
      scala.Option<Object> bytes = reducers.dataSize().map(all -> (Long) all / Math.max(1, count));
      return cut(
          reducers.startReducerIndex(),
          reducers.endReducerIndex(),
          count,
          (from, to) -> new CoalescedPartitionSpec(from, to, bytes));
    }
    return partition instanceof CoalescedMapperPartitionSpec mappers
        ? cut(
            mappers.startMapIndex(),
            mappers.endMapIndex(),
            Math.min(pieces, mappers.endMapIndex() - mappers.startMapIndex()),
            (from, to) -> new CoalescedMapperPartitionSpec(from, to, mappers.numReducers()))
        : Stream.of(partition);
  }

  /** An empty range stays one partition. */
  private static Stream<ShufflePartitionSpec> cut(
      int start, int end, int wanted, BiFunction<Integer, Integer, ShufflePartitionSpec> range) {
    long count = Math.max(1, wanted);
    return LongStream.range(0, count)
        .mapToObj(
            i ->
                range.apply(
                    start + (int) ((end - start) * i / count),
                    start + (int) ((end - start) * (i + 1) / count)));
  }
}
