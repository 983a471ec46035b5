package io.pqstream.spark.plan.copy;

import io.pqstream.spark.plan.scan.Observed;
import io.pqstream.spark.plan.scan.ScannedTable;
import io.pqstream.spark.shim.Lineage;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.v2.SplitGroup;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Empty2Null;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * The order in which each task reads its files. It replaces a sort whose keys have one value in
 * each file, such as the one before a write that keeps its input's partitions.
 *
 * @param partitions the columns of a file's partition values, to which the keys refer
 */
public record FileOrder(List<SortOrder> keys, List<Attribute> partitions) implements Serializable {
  static final FileOrder AS_PLANNED = new FileOrder(List.of(), List.of());

  /** Takes a sort below a write. Returns null unless the order of the files can replace it. */
  static @Nullable FileOrder of(SortExec sort, Passage below, ScannedTable table) {
    if (!table.takesHints()
        || sort.logicalLink().isEmpty()
        || seesOrder(sort.logicalLink().get())) {
      return null;
    }
    List<Attribute> partitions = new ArrayList<>();
    for (StructField field : table.partitions().fields()) {
      partitions.add(
          Nodes.output(below.source()).stream()
              .filter(column -> column.name().equals(field.name()))
              .findFirst()
              .orElseGet(
                  () -> Terms.alias(new Literal(null, field.dataType()), "unread").toAttribute()));
    }
    List<SortOrder> keys =
        Nodes.keys(sort).stream().map(key -> (SortOrder) below.atSource(key)).toList();
    return keys.stream().allMatch(key -> isKnownForAFile(key.child(), partitions))
        ? new FileOrder(keys, partitions)
        : null;
  }

  private static boolean seesOrder(LogicalPlan sort) {
    Observed seen = Observed.ROWS;
    for (LogicalPlan node = sort; Nodes.children(node).size() == 1; ) {
      seen = seen.below(node);
      node = Nodes.children(node).get(0);
    }
    return seen != Observed.ROWS;
  }

  /** Any other function might fail for a file of which the query keeps no row. */
  private static boolean isKnownForAFile(Expression key, List<Attribute> partitions) {
    return key instanceof Empty2Null text
        ? isKnownForAFile(text.child(), partitions)
        : key instanceof Literal || partitions.stream().anyMatch(key::semanticEquals);
  }

  /** Sorts the files of a scan that has not started. Those that tie keep their order. */
  void applyTo(RDD<?> scan) {
    if (keys.isEmpty()) {
      return;
    }
    Comparator<InternalRow> order = Terms.ordering(keys, partitions);
    List<Object> tasks = Lineage.splits(scan).toList();
    if (tasks.size() != scan.getNumPartitions()) {
      throw new IllegalStateException("The files of a partitioned write cannot be put in order");
    }
    for (Object task : tasks) {
      if (task instanceof SplitGroup group) {
        group.sortBy(order);
      } else {
        Arrays.sort(
            ((FilePartition) task).files(),
            Comparator.comparing(PartitionedFile::partitionValues, order));
      }
    }
  }

  /** Returns what a plan shows. */
  @Override
  public String toString() {
    return keys.isEmpty() ? "files as planned" : "files by " + keys;
  }
}
