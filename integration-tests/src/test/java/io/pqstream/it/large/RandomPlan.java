package io.pqstream.it.large;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.row_number;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;

/**
 * A chain of the operators that carry or drop rows, over a table of large values. Its result does
 * not depend on how Spark runs it, except that a sample's depends on the scan's tasks.
 */
final class RandomPlan {
  private final SparkSession spark;
  private final Random random;
  private final List<String> steps = new ArrayList<>();
  private Dataset<Row> rows;
  private boolean ordered;

  /** Takes a table with the columns of {@link LargeValuesIT}. */
  RandomPlan(Dataset<Row> table, long seed) {
    this.spark = table.sparkSession();
    this.random = new Random(seed * 7919);
    this.rows = table.withColumn("key", col("id"));
    if (random.nextInt(3) == 0) {
      step("sample", rows.where("id % 9 > 0").sample(random.nextInt(3) == 0, 0.4, seed), false);
    }
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      addStep();
    }
    String[] uses = {
      "crc32(blob)",
      "hash(doc, parts)",
      "length(blob)",
      "substring(blob, 1, 3)",
      "blob is null",
      "substring(text, 1, 5)",
      "octet_length(text)",
      "md5(text)",
      "doc.name"
    };
    List<String> results = new ArrayList<>(List.of("key", "id"));
    random
        .ints(1 + random.nextInt(3), 0, uses.length)
        .forEach(use -> results.add("hash(" + uses[use] + ")"));
    step(results.toString(), rows.selectExpr(results.toArray(String[]::new)), ordered);
  }

  private void addStep() {
    int modulus = 2 + random.nextInt(6);
    Dataset<Row> others = spark.range(-3, 100, modulus).toDF("other");
    switch (random.nextInt(9)) {
      case 0 ->
          step(
              "top",
              rows.orderBy(col("key").multiply(37).mod(101).desc(), col("key"), col("id"))
                  // A high limit is fetched by many tasks, and its order restored.
                  .limit(modulus % 2 == 0 ? 1000 : 3 * modulus),
              true);
      case 1 -> {
        String kind = List.of("inner", "left", "right", "full").get(random.nextInt(4));
        Dataset<Row> hinted = others.hint(random.nextBoolean() ? "merge" : "shuffle_hash");
        step(
            kind + " join",
            rows.join(hinted, col("key").equalTo(col("other")), kind)
                .withColumn("key", expr("coalesce(key, other)"))
                .drop("other"),
            false);
      }
      case 2 ->
          step(
              "join that repeats rows",
              rows.join(others.union(others), col("key").equalTo(col("other"))).drop("other"),
              false);
      case 3 ->
          step("anti join", rows.join(others, col("key").equalTo(col("other")), "anti"), false);
      case 4 -> {
        var best =
            row_number()
                .over(
                    Window.partitionBy(col("key").mod(modulus))
                        .orderBy(col("key").desc(), col("id")));
        step("window", rows.withColumn("rank", best).where("rank <= 2").drop("rank"), false);
      }
      case 5 -> step("deduplicate", rows.dropDuplicates("key", "id"), false);
      case 6 ->
          step(
              "subquery", rows.where("key in (select id * " + modulus + " from range(30))"), false);
      case 7 ->
          step(
              "filter on a large value",
              rows.where("crc32(blob) % 4 > 0 or text is null"),
              ordered);
      default ->
          step(
              "rename",
              rows.withColumnRenamed("blob", "b").select("*").withColumnRenamed("b", "blob"),
              ordered);
    }
  }

  private void step(String name, Dataset<Row> next, boolean keepsOrder) {
    steps.add(name);
    rows = next;
    ordered = keepsOrder;
  }

  Dataset<Row> rows() {
    return rows;
  }

  /** Returns the result, in its order if the plan promises one. */
  List<String> result() {
    var texts = rows.collectAsList().stream().map(Row::toString);
    return (ordered ? texts : texts.sorted()).toList();
  }

  @Override
  public String toString() {
    return steps.toString();
  }
}
