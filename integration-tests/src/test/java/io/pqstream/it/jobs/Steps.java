package io.pqstream.it.jobs;

import static io.pqstream.it.jobs.Known.Fact.BY_PART_AND_KEY;
import static io.pqstream.it.jobs.Known.Fact.CHOSEN_PARTITIONS;
import static io.pqstream.it.jobs.Known.Fact.MAY_FAIL;
import static io.pqstream.it.jobs.Known.Fact.ORDER;
import static io.pqstream.it.jobs.Known.Fact.ORDER_IN_LABELS;
import static io.pqstream.it.jobs.Known.Fact.PARTITIONS;
import static io.pqstream.it.jobs.Known.Fact.SORTED;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;

/** Draws steps. Each keeps the columns of {@link Layout}, and may add some of its own. */
final class Steps {
  private final Dice dice;
  private final int tableRows;
  private final boolean adaptive;

  Steps(Dice dice, int tableRows, boolean adaptive) {
    this.dice = dice;
    this.tableRows = tableRows;
    this.adaptive = adaptive;
  }

  Step any() {
    return dice.<Supplier<Step>>oneOf(
            this::filter,
            this::filter,
            this::projection,
            this::lambda,
            this::positional,
            this::positional,
            this::sort,
            this::sort,
            this::top,
            this::page,
            this::page,
            this::sortWithinPartitions,
            this::repartition,
            this::join,
            this::join,
            this::broadcastJoin,
            this::window,
            this::window,
            this::aggregate,
            this::orderedAggregate,
            this::orderedAggregate,
            this::union,
            this::keep,
            this::rare)
        .get();
  }

  /** Draws one of the steps that carry large values past a shuffle. */
  Step carrier() {
    return dice.<Supplier<Step>>oneOf(
            this::join, this::window, this::aggregate, this::sort, this::repartition, this::top)
        .get();
  }

  /** Draws a filter that statistics can decide. */
  Step simpleFilter() {
    return where(
        dice.oneOf(
            "key >= " + dice.between(0, tableRows / 2),
            "key < " + dice.between(tableRows / 2, tableRows),
            "part = " + dice.between(0, 1),
            "label in (1, 2, 4, 6)",
            "score is not null"));
  }

  /** Draws a condition that no statistic decides. */
  Step scatteredFilter() {
    return where("key % 5 != " + dice.between(0, 4));
  }

  private Step filter() {
    return dice.oneIn(3)
        ? simpleFilter()
        : where(
            dice.oneOf(
                "key % 5 != 1",
                "blob is not null",
                "image.bytes is not null and image.path like '%.jpg'",
                "length(text) > 100 or score < 9",
                "crc32(blob) % 4 > 0 or text is null",
                "key > (select min(id) + 3 from range(9))"));
  }

  private static Step where(String condition) {
    return Step.of("where(" + condition + ")", rows -> rows.where(condition));
  }

  /** Draws an early use of a large value, or another name for one. */
  Step projection() {
    return dice.oneIn(5)
        ? Step.of(
            "rename blob and back",
            rows -> rows.withColumnRenamed("blob", "b").select("*").withColumnRenamed("b", "blob"))
        : column(
            dice.oneOf(
                "md5(image.bytes)",
                "length(text)",
                "octet_length(text)",
                "blob is not null",
                "substring(blob, 1, 3)",
                "image.path",
                "image.bytes",
                "struct(key, text)",
                "if(key % 2 = 0, blob, image.bytes)"));
  }

  Step lambda() {
    return column(
        dice.oneOf(
            "transform(numbers, n -> n * 10)",
            "exists(numbers, n -> n is null)",
            "filter(numbers, n -> n > 0)",
            "aggregate(numbers, 0, (sum, n) -> sum + coalesce(n, 1000))",
            "zip_with(numbers, points, (n, p) -> n + p.x)",
            "transform_values(pairs, (k, v) -> v + 1)",
            "map_filter(pairs, (k, v) -> v is null)",
            "transform(points, p -> concat(p.x, p.y))"));
  }

  /** Draws columns that a scan computes: once for each day, and in bulk. */
  Step computedColumns() {
    String product =
        dice.oneOf(
            "cast(key as decimal(9, 2)) * (1 - cast(score as decimal(4, 1)))",
            "cast(label as decimal(3, 1)) * cast(score as decimal(18, 9))");
    String[] columns = {"*", "year(born) " + dice.newName(), product + " " + dice.newName()};
    return Step.of("select" + List.of(columns), rows -> rows.selectExpr(columns));
  }

  private Step column(String expression) {
    String name = dice.newName();
    return Step.of(
        "withColumn(%s, %s)".formatted(name, expression),
        rows -> rows.withColumn(name, expr(expression)));
  }

  /** Draws a step that sees partitions. */
  Step positional() {
    int seed = dice.between(1, 99);
    return switch (dice.between(0, 7)) {
      case 0 -> column("spark_partition_id()").needing(PARTITIONS);
      case 1 -> column("monotonically_increasing_id()").needing(PARTITIONS, ORDER);
      case 2 -> where("rand(" + seed + ") < 0.7").needing(PARTITIONS, ORDER);
      case 3 ->
          Step.of("sample(0.7, " + seed + ")", rows -> rows.sample(0.7, seed))
              .needing(PARTITIONS, ORDER);
      case 4 ->
          Step.of(
                  "sample(true, 0.9, " + seed + "), with new keys",
                  rows ->
                      rows.sample(true, 0.9, seed)
                          .withColumn("key", expr("monotonically_increasing_id()")))
              .needing(PARTITIONS, ORDER)
              .leaving(known -> known.without(BY_PART_AND_KEY));
      case 5 ->
          Step.of("mapPartitions(drop every third row)", Steps::dropEveryThird)
              .needing(PARTITIONS, ORDER);
      default -> randomSplit(seed);
    };
  }

  private static Dataset<Row> dropEveryThird(Dataset<Row> rows) {
    MapPartitionsFunction<Row, Row> function =
        partition -> {
          List<Row> all = new ArrayList<>();
          partition.forEachRemaining(all::add);
          return IntStream.range(0, all.size())
              .filter(i -> i % 3 < 2)
              .mapToObj(all::get)
              .iterator();
        };
    return rows.mapPartitions(function, Encoders.row(rows.schema()));
  }

  /** Its sort goes by all columns, so those put first tie, and a large value then decides. */
  private Step randomSplit(int seed) {
    List<String> first =
        dice.oneOf(List.of("key"), List.of("label", "image"), List.of("part", "text", "blob"));
    int share = dice.between(0, 1);
    return Step.of(
            "randomSplit([0.6, 0.4], %d)[%d] with %s first".formatted(seed, share, first),
            rows -> {
              Column[] columns =
                  Stream.concat(first.stream(), Stream.of(rows.columns()))
                      .distinct()
                      .map(name -> col(name))
                      .toArray(Column[]::new);
              return rows.select(columns).randomSplit(new double[] {0.6, 0.4}, seed)[share];
            })
        .needing(PARTITIONS)
        .leaving(Steps::sortedWithin);
  }

  private static Known sortedWithin(Known known) {
    Known rest = known.without(ORDER, SORTED, ORDER_IN_LABELS, BY_PART_AND_KEY);
    return known.has(PARTITIONS) ? rest.with(ORDER) : rest;
  }

  /** Draws keys that leave no ties. A minus sign asks for descending order. */
  private List<String> sortKeys() {
    return dice.oneOf(
        List.of("key"),
        List.of("-key"),
        List.of("score", "key"),
        List.of("-score", "-key"),
        List.of("part", "score", "key"),
        List.of("-length(text)", "key"),
        List.of("md5(image.bytes)", "key"),
        List.of("image.path", "key"),
        List.of("label", "blob", "key"));
  }

  private static Column[] order(List<String> keys) {
    return keys.stream()
        .map(key -> key.startsWith("-") ? expr(key.substring(1)).desc() : expr(key))
        .toArray(Column[]::new);
  }

  Step sort() {
    boolean shuffles = dice.oneIn(4);
    List<String> keys = shuffles ? List.of("rand(" + dice.between(1, 99) + ")") : sortKeys();
    return Step.of("orderBy(" + keys + ")", rows -> rows.orderBy(order(keys)))
        .onlyIf(known -> !shuffles || known.has(PARTITIONS, ORDER))
        .moving(ORDER, SORTED);
  }

  Step top() {
    return top(sortKeys());
  }

  private Step top(List<String> keys) {
    int count = dice.oneOf(3, 10, 25, 200);
    return Step.of(
            "orderBy(%s).limit(%d)".formatted(keys, count),
            rows -> rows.orderBy(order(keys)).limit(count))
        .moving(PARTITIONS, CHOSEN_PARTITIONS, ORDER, SORTED, ORDER_IN_LABELS);
  }

  /** Draws a top-N whose first key statistics can bound. */
  Step topOfColumn() {
    return top(dice.oneOf(List.of("key"), List.of("-key"), List.of("-score", "key")));
  }

  Step page() {
    int offset = dice.between(0, 4);
    int count = dice.oneOf(2, 9, 30, -1);
    return Step.of(
            "offset(" + offset + ")" + (count < 0 ? "" : ".limit(" + count + ")"),
            rows -> count < 0 ? rows.offset(offset) : rows.offset(offset).limit(count))
        .needing(SORTED)
        .leaving(known -> known.moved(ORDER, SORTED));
  }

  private Step sortWithinPartitions() {
    boolean byPart = dice.oneIn(2);
    List<String> keys = byPart ? List.of("part", "key") : sortKeys();
    return Step.of(
            "sortWithinPartitions(" + keys + ")", rows -> rows.sortWithinPartitions(order(keys)))
        .leaving(known -> byPart ? sortedWithin(known).with(BY_PART_AND_KEY) : sortedWithin(known));
  }

  private Step repartition() {
    int count = dice.between(1, 5);
    return switch (dice.between(0, 5)) {
      case 0, 1 ->
          Step.of("repartition(" + count + ")", rows -> rows.repartition(count))
              .leaving(known -> known.has(PARTITIONS) ? known.moved(PARTITIONS) : known.moved());
      case 2 ->
          Step.of("repartition(" + count + ", key)", rows -> rows.repartition(count, col("key")))
              .moving(PARTITIONS, CHOSEN_PARTITIONS);
      case 3 ->
          Step.of(
                  "repartition(" + count + ", label).sortWithinPartitions(label, -key)",
                  rows ->
                      rows.repartition(count, col("label"))
                          .sortWithinPartitions(order(List.of("label", "-key"))))
              .moving(PARTITIONS, CHOSEN_PARTITIONS, ORDER, ORDER_IN_LABELS);
      case 4 ->
          Step.of(
                  "repartitionByRange(" + count + ", score)",
                  rows -> rows.repartitionByRange(count, col("score")))
              .moving();
      default -> Step.of("coalesce(" + count + ")", rows -> rows.coalesce(count)).moving();
    };
  }

  private Step join() {
    return join(dice.oneOf("inner", "inner", "left", "right", "full", "semi", "anti"), true);
  }

  /** Draws a join that drops the rows which a small table with a filter lacks. */
  Step joinWithStoredKeys() {
    return join(dice.oneOf("inner", "right", "semi"), false);
  }

  private Step join(String kind, boolean withAnything) {
    String hint = dice.oneOf("merge", "shuffle_hash", "none");
    int stride = dice.between(kind.equals("anti") ? 2 : 1, 3);
    String name = dice.newName();
    boolean itself = withAnything && dice.oneIn(3);
    boolean stored = !withAnything || stride == 2;
    String others = itself ? "the table's blob as " + name : stored ? "stored keys" : "a range";
    return Step.of(
            "%s join, hint %s, with 1 in %d of %s".formatted(kind, hint, stride, others),
            (rows, run) -> {
              Dataset<Row> other =
                  itself
                      ? run.table()
                          .where("key % " + stride + " = 0")
                          .selectExpr("key - 3 other", "blob " + name)
                      : stored
                          ? run.keys()
                              .where(
                                  "other < " + tableRows + " and (other + 3) % " + stride + " = 0")
                          : run.spark().range(-3, tableRows, stride).toDF("other");
              Dataset<Row> joined =
                  rows.join(
                      hint.equals("none") ? other : other.hint(hint), expr("key = other"), kind);
              return kind.equals("right") || kind.equals("full")
                  ? joined
                      .withColumn("key", expr("coalesce(key, other)"))
                      .withColumn("label", expr("coalesce(label, 0)"))
                      .withColumn("part", expr("coalesce(part, 0)"))
                      .drop("other")
                  : joined.drop("other");
            })
        .moving();
  }

  Step broadcastJoin() {
    String kind = dice.oneOf("inner", "semi");
    String column = dice.oneOf("key", "key", "part", "label");
    int first = column.equals("key") ? dice.between(0, tableRows / 2) : 1;
    int stride = dice.between(1, 3);
    return Step.of(
            "%s join on %s with broadcast(range(%d, %d, %d))"
                .formatted(kind, column, first, first + tableRows / 2, stride),
            (rows, run) -> {
              Dataset<Row> keys =
                  run.spark()
                      .range(first, first + tableRows / 2, stride)
                      .where("id != 2")
                      .select(col("id").cast(column.equals("key") ? "long" : "int").as("other"));
              return rows.join(keys.hint("broadcast"), expr(column + " = other"), kind)
                  .drop("other");
            })
        .leaving(Known::unsorted);
  }

  /** It always filters by the rank, since Spark drops an unused window together with its sort. */
  Step window() {
    String over =
        " over (partition by label order by " + dice.oneOf("key desc", "score, key") + ")";
    String kept = dice.oneOf("rank <= 3", "rank != 2");
    String function = dice.oneOf("sum(score)", "lag(blob)", "first(text)", "lead(image.path)");
    String name = dice.newName();
    return Step.of(
            "row_number() and %s as %s%s, where %s".formatted(function, name, over, kept),
            rows ->
                rows.selectExpr("*", "row_number()" + over + " rank", function + over + " " + name)
                    .where(kept)
                    .drop("rank"))
        // Adaptive execution merges partitions by their bytes.
        .leaving(
            known ->
                known.has(PARTITIONS) && !adaptive
                    ? known.moved(ORDER_IN_LABELS, PARTITIONS, ORDER)
                    : known.moved(ORDER_IN_LABELS));
  }

  private Step aggregate() {
    String group = dice.oneOf("label", "key % 20");
    return switch (dice.between(0, 3)) {
      case 0 -> Step.of("dropDuplicates(key)", rows -> rows.dropDuplicates("key")).moving();
      case 1 -> eachColumn(group, dice.oneOf("max_by(%s, key)", "min_by(%s, key)"));
      case 2 -> eachColumn("key", "first(%s)");
      default -> lists(group, "inline(members)");
    };
  }

  /** Draws an aggregate that sees the order of its rows. */
  Step orderedAggregate() {
    Step step =
        dice.oneIn(2)
            ? eachColumn("label", dice.oneOf("first(%s)", "last(%s)"))
            : lists("label", "inline(slice(members, 2, 3))");
    return step.needing(ORDER_IN_LABELS);
  }

  private static Step eachColumn(String group, String function) {
    return Step.of(
            "groupBy(%s).agg(%s)".formatted(group, function.formatted("each column")),
            rows -> {
              Column[] columns =
                  Stream.of(rows.columns())
                      .map(name -> expr(function.formatted(name)).as(name))
                      .toArray(Column[]::new);
              return rows.groupBy(expr(group).as("group"))
                  .agg(expr("count(*) members"), columns)
                  .drop("group", "members");
            })
        .moving();
  }

  private static Step lists(String group, String unpacking) {
    return Step.of(
            "groupBy(%s).agg(collect_list(struct(*)) members).select(%s)"
                .formatted(group, unpacking),
            rows ->
                rows.groupBy(expr(group))
                    .agg(
                        expr(
                            "collect_list(struct("
                                + String.join(", ", rows.columns())
                                + ")) members"))
                    .selectExpr(unpacking))
        .moving();
  }

  /** Some rows come twice, under different keys. */
  private Step union() {
    boolean withTable = dice.oneIn(2);
    return Step.of(
            "union with some rows of " + (withTable ? "the table" : "itself"),
            (rows, run) ->
                rows.where("key % 3 != 0")
                    .withColumn("key", expr("key * 2"))
                    .unionByName(
                        (withTable ? run.table() : rows)
                            .where("label < 3")
                            .withColumn("key", expr("key * 2 + 1")),
                        true))
        .leaving(Known::unsorted);
  }

  private Step keep() {
    return switch (dice.between(0, 3)) {
      case 0 -> Step.of("localCheckpoint()", rows -> rows.localCheckpoint());
      case 1 -> Step.of("checkpoint()", rows -> rows.checkpoint());
      default -> Step.of("cache()", rows -> rows.cache());
    };
  }

  private Step rare() {
    return switch (dice.between(0, 2)) {
      case 0 -> where("key in (select id * 2 from range(" + tableRows + "))").moving();
      case 1 ->
          Step.of(
                  "two rows for each odd key, by explode",
                  rows ->
                      rows.withColumn("key", expr("explode(sequence(key * 2, key * 2 + key % 2))")))
              .leaving(known -> known.without(BY_PART_AND_KEY));
      // Which rows a limit evaluates after a sort depends on the sort's sampled ranges.
      default ->
          column("if(key % 16 = 5, raise_error(string(length(blob))), 0)")
              .onlyIf(known -> known.has(PARTITIONS) || !known.has(ORDER))
              .leaving(known -> known.with(MAY_FAIL));
    };
  }
}
