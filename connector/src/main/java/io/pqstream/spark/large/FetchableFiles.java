package io.pqstream.spark.large;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.shim.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A folder, a Parquet table or a Delta table, whose references come from Spark's {@code _metadata}.
 */
record FetchableFiles(ParquetRelation relation, LargeColumns survey, SparkSession spark)
    implements Fetchable {
  @Override
  public Map<String, Long> largeColumns() {
    return relation.variableColumns().stream()
        .map(Attribute::name)
        .distinct()
        .filter(name -> survey.isLarge(relation, name))
        .collect(Collectors.toMap(name -> name, name -> survey.bytesPerRow(relation, name)));
  }

  @Override
  public boolean canReadTwice(LogicalPlan query) {
    if (query instanceof InsertIntoHadoopFsRelationCommand write
        && write.mode() == SaveMode.Overwrite) {
      String output = write.outputPath() + "/";
      if (relation.roots().stream()
          .map(path -> path + "/")
          .anyMatch(path -> path.startsWith(output) || output.startsWith(path))) {
        return false;
      }
    }
    PqStreamOptions options = PqStreamOptions.of(spark, relation.options());
    return !options.ignoreCorruptFiles() && !options.ignoreMissingFiles();
  }

  @Override
  public @Nullable List<Expression> reference(Map<String, Attribute> metadata) {
    // It has another name if the table has a column named _metadata.
    for (Attribute column : metadata.values()) {
      if (column.dataType() instanceof StructType fields
          && List.of(fields.fieldNames()).containsAll(FileValues.REFERENCE)) {
        return FileValues.REFERENCE.stream().map(name -> Plans.field(column, name)).toList();
      }
    }
    return null;
  }

  @Override
  public OptionalLong largestPage() {
    return OptionalLong.of(survey.largestPage(relation));
  }

  @Override
  public long bytes() {
    return relation.bytes();
  }

  @Override
  public ValueSource values(List<String> columns) {
    return new FileValues(
        relation.roots().get(0).toString(),
        new StructType(columns.stream().map(relation::inFiles).toArray(StructField[]::new)),
        new HashMap<>(relation.options()),
        relation.inFiles() == null);
  }
}
