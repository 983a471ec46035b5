package io.pqstream.spark.v2;

import io.pqstream.spark.task.FileSplit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.InputPartition;

/** The splits that one task reads in turn, and the hosts that hold most of their bytes. */
public record SplitGroup(List<FileSplit> splits, List<String> hosts) implements InputPartition {
  public SplitGroup {
    splits = new ArrayList<>(splits);
  }

  /** Sorts the splits by their partition values. */
  public void sortBy(Comparator<InternalRow> order) {
    splits.sort(
        Comparator.comparing(
            split -> new GenericInternalRow(split.partitionValues().toArray()), order));
  }

  @Override
  public String[] preferredLocations() {
    return hosts.toArray(String[]::new);
  }
}
