package io.pqstream.spark.plan.scan;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.shim.Lists;
import io.pqstream.spark.shim.Nodes;
import io.pqstream.spark.task.ScanHints;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The files under a leaf of a plan, where pqstream will read them. A <em>field</em> is the name of
 * a column, followed by those of any fields of structs within it.
 */
public interface ScannedTable {
  /** Returns what is equal for all scans of these files. */
  Object identity();

  /** Returns the columns that the files hold, under the plan's names. */
  StructType stored();

  /** Returns the columns that have one value in each file, and come from its folder or a log. */
  StructType partitions();

  PqStreamOptions settings();

  /** Returns the size of all its files. */
  long bytes();

  /** Reads a few footers, the first time that a table is asked. */
  ValueSizes sizes(List<String> field);

  /** Returns the sizes of a stored column, without the fields that the plan has left out of it. */
  default ValueSizes sizes(Attribute column) {
    return sizes(List.of(column.name()), column.dataType());
  }

  private ValueSizes sizes(List<String> field, DataType read) {
    return read instanceof StructType struct && struct.nonEmpty()
        ? Arrays.stream(struct.fields())
            .map(inner -> sizes(within(field, inner.name()), inner.dataType()))
            .reduce(ValueSizes::plus)
            .orElseThrow()
        : sizes(field);
  }

  /** Returns a field of the struct that {@code field} is. */
  static List<String> within(List<String> field, String name) {
    return Lists.plus(field, name);
  }

  /** Tells whether {@link ScanHints} reach the reader. */
  boolean takesHints();

  /** Tells whether Spark may count on which rows each file has, and on their order. */
  boolean isBucketed();

  /** Tells whether, within a query, a second read finds all the rows that the scan found. */
  boolean canReadTwice(LogicalPlan query);

  /** Tells whether the fields of a struct column can be read apart from each other. */
  boolean canReadFields(String column);

  /** A leaf with more columns, and what gives each row's {@link References#LOCATION} from them. */
  record Located(LogicalPlan leaf, Expression location) {}

  /** Returns null if the leaf cannot tell where its rows are. */
  @Nullable Located locate(LogicalPlan leaf);

  /** Returns the metadata columns of a leaf. */
  static Stream<Attribute> metadata(LogicalPlan leaf) {
    return Nodes.output(leaf).stream()
        .filter(column -> column.metadata().contains("__metadata_col"));
  }

  /** Returns what reads a field at the rows that {@link #locate} names, or null if nothing can. */
  @Nullable ValueSource values(List<String> field);
}
