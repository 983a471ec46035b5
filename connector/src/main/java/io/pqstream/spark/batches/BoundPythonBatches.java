package io.pqstream.spark.batches;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.large.LargeColumns;
import io.pqstream.spark.large.TableFormat;
import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.Plans;
import io.pqstream.spark.shim.ScalaCollections;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.shim.SparkVersion;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Puts an {@link EndBatchesByBytesExec} under each Python operator that may be sent large values.
 * It runs once Spark has added its conversions to rows, so that nothing comes between the two.
 */
public final class BoundPythonBatches extends Rule<SparkPlan> {
  private static final String OPERATORS = "org.apache.spark.sql.execution.python.";

  /** The ways in which Spark sends rows, each with its settings. */
  private enum Transport {
    PICKLE("spark.sql.execution.python.udf.", 100),
    ARROW("spark.sql.execution.arrow.", 10_000);

    private final String rowsSetting;
    private final String bytesSetting;
    private final int fixedRows;

    Transport(String prefix, int fixedRows) {
      this.rowsSetting = prefix + "maxRecordsPerBatch";
      this.bytesSetting = prefix + "maxBytesPerBatch";
      this.fixedRows = fixedRows;
    }

    /** Goes by the exact class, as a subclass may read its input in another way. */
    static @Nullable Transport of(SparkPlan node) {
      return switch (node.getClass().getName()) {
        case OPERATORS + "BatchEvalPythonExec" -> PICKLE;
        case OPERATORS + "ArrowEvalPythonExec",
            OPERATORS + "MapInPandasExec",
            OPERATORS + "MapInArrowExec",
            OPERATORS + "PythonMapInArrowExec" ->
            ARROW;
        default -> null;
      };
    }

    /** A setting that the running Spark does not have is not modifiable, and chooses nothing. */
    boolean isSizedByUser(SQLConf conf) {
      return Stream.of(rowsSetting, bytesSetting)
          .anyMatch(setting -> conf.contains(setting) && conf.isModifiable(setting));
    }

    int rowLimit(SQLConf conf) {
      return conf.isModifiable(rowsSetting)
          ? Integer.parseInt(conf.getConfString(rowsSetting))
          : fixedRows;
    }
  }

  private final SparkSession spark;
  private final LargeInputs inputs;

  private BoundPythonBatches(SparkSession spark, TableFormat tables) {
    this.inputs = new LargeInputs(new LargeColumns(spark, tables));
    this.spark = spark;
  }

  /** Adds the rule, on the releases whose loops are known to go on after a pause. */
  public static void inject(SparkSessionExtensions extensions, TableFormat tables) {
    if (SparkVersion.isApacheRelease()
        && !SparkVersion.isAtLeast(4, 4)
        && SparkInternal.LARGE_VALUES.isLinked()
        && SparkInternal.PYTHON_BATCHES.isLinked()) {
      extensions.injectColumnar(
          spark ->
              new ColumnarRule() {
                private final Rule<SparkPlan> rule = new BoundPythonBatches(spark, tables);

                @Override
                public Rule<SparkPlan> postColumnarTransitions() {
                  return rule;
                }
              });
    }
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(Plans.total(this::bound));
  }

  private SparkPlan bound(SparkPlan node) {
    Transport transport = Transport.of(node);
    if (transport == null
        || transport.isSizedByUser(node.conf())
        || !PqStreamOptions.isOn(Setting.BOUND_BATCHES, spark, Map.of())) {
      return node;
    }
    SparkPlan child = ByName.call(node, "child");
    // In Spark 4.3 a UDF can take the batches of a columnar child as they are.
    if (child instanceof EndBatchesByBytesExec || child.supportsColumnar()) {
      return node;
    }
    // mapInPandas and mapInArrow get every column, and may stop reading when they like.
    boolean isUdf = node instanceof EvalPythonExec;
    // So nothing can check that they were sent all rows, and only releases that were run are
    // trusted.
    if (!isUdf && SparkVersion.isAtLeast(4, 2)) {
      return node;
    }
    List<Attribute> columns = Plans.output(child);
    List<Attribute> sent =
        columns.stream()
            .filter(
                column ->
                    LargeInputs.hasVariableLength(column)
                        && (!isUdf || node.references().contains(column)))
            .toList();
    if (!inputs.mayBeLarge(node, sent)) {
      return node;
    }
    SparkPlan input =
        new EndBatchesByBytesExec(
            sent.stream().map(columns::indexOf).toList(), transport.rowLimit(node.conf()), child);
    SparkPlan bounded =
        ByName.call(node, "withNewChildren", ScalaCollections.toScala(List.of(input)));
    return isUdf ? new CheckAllRowsSentExec(bounded) : bounded;
  }
}
