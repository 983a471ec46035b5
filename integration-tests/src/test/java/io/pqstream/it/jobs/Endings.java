package io.pqstream.it.jobs;

import static io.pqstream.it.jobs.Known.Fact.MAY_FAIL;
import static io.pqstream.it.jobs.Known.Fact.ORDER;
import static io.pqstream.it.jobs.Known.Fact.PARTITIONS;
import static org.apache.spark.sql.functions.expr;

import io.pqstream.it.harness.Shown;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Draws endings. Most choose among the table's columns, and keep those that steps added. */
final class Endings {
  private final Dice dice;
  private final Layout layout;

  Endings(Dice dice, Layout layout) {
    this.dice = dice;
    this.layout = layout;
  }

  Ending any() {
    return dice.<Supplier<Ending>>oneOf(
            this::collect,
            this::collect,
            this::take,
            this::take,
            this::show,
            this::partitions,
            this::write,
            this::write,
            this::write,
            this::byChance,
            this::total,
            this::outlines)
        .get();
  }

  Ending collect() {
    boolean iterates = dice.oneIn(4);
    return selecting(
        new Ending(
            iterates ? "toLocalIterator()" : "collect()",
            (rows, known, run) -> {
              if (!iterates) {
                return Lines.of(rows.collectAsList(), known.has(ORDER));
              }
              List<String> lines = new ArrayList<>();
              rows.toLocalIterator().forEachRemaining(row -> lines.add(Lines.text(row)));
              return Lines.inOrder(lines, known.has(ORDER));
            }));
  }

  Ending take() {
    int count = dice.oneOf(1, 2, 7, 30);
    boolean last = dice.oneIn(8);
    return selecting(
        new Ending(
            (last ? "tail(" : "take(") + count + ")",
            known -> known.has(ORDER),
            (rows, known, run) ->
                Lines.of(last ? List.of((Row[]) rows.tail(count)) : rows.takeAsList(count), true)));
  }

  Ending show() {
    int truncate = dice.oneOf(20, 20, 1, 3, 4, 50, 300, 0);
    int count = truncate == 0 ? 1 : dice.oneOf(0, 3, 20);
    boolean vertical = dice.oneIn(3);
    return selecting(
        new Ending(
            "show(%d, %d, %s)".formatted(count, truncate, vertical),
            known -> known.has(ORDER),
            (rows, known, run) ->
                Shown.text(rows, count, truncate, vertical)
                    .lines()
                    .map(line -> line.length() > 1000 ? Lines.text(line) : line)
                    .toList()));
  }

  Ending partitions() {
    return selecting(
        new Ending(
            "rdd.glom().collect()",
            known -> known.has(PARTITIONS),
            (rows, known, run) -> {
              List<String> lines = new ArrayList<>();
              for (List<String> partition : rows.javaRDD().map(Lines::text).glom().collect()) {
                lines.add("a partition of " + partition.size());
                lines.addAll(Lines.inOrder(partition, known.has(ORDER)));
              }
              return lines;
            }));
  }

  Ending write() {
    // A sort that spills is not stable, and the writer's may be the second in its task.
    return selecting(dice.oneOf(Write.values()).ending(layout != Layout.ONE_ROW_GROUP));
  }

  Ending copy() {
    return selecting(Write.FOLDER.ending(/* stable= */ true));
  }

  Ending partitionedCopy() {
    return Write.PARTITIONED.ending(/* stable= */ true);
  }

  /** Draws a write of every column to a folder. */
  Ending wholeCopy() {
    return dice.oneOf(Write.FOLDER, Write.PARTITIONED, Write.BUCKETED).ending(/* stable= */ true);
  }

  /** Spark chooses these rows by chance, so only what all its choices share is compared. */
  private Ending byChance() {
    String whole = "crc32(blob) <=> crc";
    Step choice =
        dice.oneOf(
            Step.of("limit(7)", rows -> rows.limit(7).selectExpr(whole)),
            Step.of(
                "dropDuplicates(label)",
                rows -> rows.dropDuplicates("label").selectExpr("label", whole)),
            Step.of(
                "orderBy(label).limit(11)",
                rows -> rows.orderBy("label").limit(11).selectExpr("label", whole)),
            Step.of(
                "dropDuplicates(md5(image.bytes))",
                rows ->
                    rows.withColumn("hash", expr("md5(image.bytes)"))
                        .dropDuplicates("hash")
                        .selectExpr("hash", "crc32(image.bytes)", whole)));
    return new Ending(
        choice.text() + ", checking each blob",
        known -> !known.has(MAY_FAIL),
        (rows, known, run) -> Lines.of(choice.operator().apply(rows, run).collectAsList(), false));
  }

  /** Draws an aggregate that footers may answer. */
  Ending statistics() {
    return aggregate(dice.oneOf("part", null), "count(*)", "min(key)", "max(score)", "count(crc)");
  }

  /** Draws an aggregate that reads every value. */
  Ending total() {
    return aggregate(dice.oneOf("label", null), "sum(key)", "sum(crc32(blob))", "max(md5(text))");
  }

  /** Draws an aggregate that needs only lengths, prefixes and nulls. */
  Ending outlines() {
    return dice.oneIn(3)
        ? aggregate("label", "count(blob)", "count_if(text is null)")
        : aggregate(
            dice.oneOf("key", null),
            "sum(length(blob))",
            "max(hex(substring(blob, 1, 4)))",
            "min(substring(text, 1, 5))",
            "sum(octet_length(text))");
  }

  private static Ending aggregate(String group, String... functions) {
    String results = "struct(" + String.join(", ", functions) + ")";
    return described(
        (group == null ? "" : "groupBy(" + group + ").") + "agg(" + results + ")",
        rows -> (group == null ? rows.groupBy() : rows.groupBy(group)).agg(expr(results)),
        new Ending("collect()", (rows, known, run) -> Lines.of(rows.collectAsList(), false)));
  }

  private Ending selecting(Ending ending) {
    List<String> dropped = new ArrayList<>();
    List<String> uses = new ArrayList<>(List.of("*"));
    if (dice.oneIn(2)) {
      dropped.addAll(List.of("numbers", "pairs", "points"));
    }
    for (List<String> large :
        List.of(
            List.of("blob", "crc32(blob)", "length(blob)"),
            List.of("text", "md5(text)", "substring(text, 1, 5)"),
            List.of("image", "image.path", "image.bytes"))) {
      if (dice.oneIn(2)) {
        dropped.add(large.get(0));
        if (!dice.oneIn(3)) {
          uses.add(large.get(dice.between(1, 2)) + " " + dice.newName());
        }
      }
    }
    return described(
        "select(%s).drop(%s)".formatted(uses, dropped),
        rows -> rows.selectExpr(uses.toArray(String[]::new)).drop(dropped.toArray(String[]::new)),
        ending);
  }

  /** Puts a last operator before an ending, and the schema before its lines. */
  private static Ending described(String text, UnaryOperator<Dataset<Row>> last, Ending ending) {
    return new Ending(
        text + "." + ending.text(),
        ending.needs(),
        (rows, known, run) -> {
          Dataset<Row> result = last.apply(rows);
          return Stream.concat(
                  result.schema().treeString().lines(),
                  ending.action().observe(result, known, run).stream())
              .toList();
        });
  }
}
