package io.pqstream.property;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.property.Conditions.Condition;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Compares pqstream on one file with Spark's own reader on a twin that has the same rows in the
 * plainest layout, since Spark lacks some codecs and encodings. Spark's reader gets no filter: the
 * conditions are computed as columns.
 */
final class Comparison {
  private static final int CONDITIONS = 14;

  private final SparkSession spark = SharedSpark.session();
  private final Path file;
  private final Draw draw;
  private final StructType requested;
  private final List<IndexedRow> expected;
  private final List<Condition> conditions;
  private final List<InternalRow> outcomes;

  private Comparison(Path file, Path twin, Draw draw) {
    this.file = file;
    this.draw = draw;
    StructType inferred = spark.read().parquet(twin.toString()).schema();
    assertThat(spark.read().format("pqstream").load(file.toString()).schema()).isEqualTo(inferred);
    Projections projections = new Projections(draw, !spark.version().startsWith("3."));
    this.requested = draw.nextBoolean() ? inferred : projections.of(inferred);
    Dataset<Row> reference = spark.read().schema(requested).parquet(twin.toString());
    List<InternalRow> rows = collect(reference, col("*"));
    this.expected = spell(rows);
    this.conditions =
        Stream.generate(new Conditions(draw, requested, rows)::next).limit(CONDITIONS).toList();
    this.outcomes =
        collect(reference, conditions.stream().map(Condition::column).toArray(Column[]::new));
  }

  static void assertAgreement(Path file, Path twin, Draw draw) throws IOException {
    // Compiling code for every schema would take most of the time, so few queries do it.
    String calendar = draw.oneOf("CORRECTED", "LEGACY");
    SharedSpark.withSettings(
        Map.of(
            "spark.sql.parquet.datetimeRebaseModeInRead",
            calendar,
            "spark.sql.parquet.int96RebaseModeInRead",
            calendar,
            "spark.sql.codegen.wholeStage",
            "false",
            "spark.sql.codegen.factoryMode",
            "NO_CODEGEN",
            "spark.sql.datetime.java8API.enabled",
            String.valueOf(draw.nextBoolean())),
        () -> {
          Comparison comparison = new Comparison(file, twin, draw);
          comparison.compareScans();
          comparison.compareQuery();
        });
  }

  /** A scan may keep rows that its filter rejects, but each of them right, once and in order. */
  private void compareScans() throws IOException {
    for (int i = 0; i < 3; i++) {
      ScanSettings settings = ScanSettings.draw(draw);
      assertSame(settings.scan(spark, file, requested, List.of()), expected, settings.toString());
    }
    for (int i = 0; i < CONDITIONS; i++) {
      int condition = i;
      ScanSettings settings = ScanSettings.draw(draw);
      String what = settings + " where " + conditions.get(i).filter();
      List<IndexedRow> kept =
          settings.scan(spark, file, requested, List.of(conditions.get(i).filter()));
      assertSame(kept, kept.stream().map(row -> expected.get((int) row.index())).toList(), what);
      assertThat(kept.stream().mapToLong(IndexedRow::index).toArray())
          .as(what)
          .isSorted()
          .doesNotHaveDuplicates();
      assertSame(kept.stream().filter(row -> passes(row, condition)).toList(), passing(i), what);
    }
  }

  /** Runs a query through either of Spark's two source APIs, with a condition or without. */
  private void compareQuery() throws IOException {
    ScanSettings settings = ScanSettings.draw(draw);
    Map<String, String> session =
        Map.of(
            "spark.sql.sources.useV1SourceList", draw.oneOf("parquet,pqstream", "parquet"),
            "spark.sql.codegen.wholeStage", draw.oneOf("true", "true", "false"),
            "spark.sql.files.maxPartitionBytes", String.valueOf(settings.splitBytes(file)));
    SharedSpark.withSettings(
        session,
        () -> {
          Dataset<Row> actual = settings.load(spark, file, requested);
          String what = "a query under " + session + ", " + settings;
          if (draw.oneIn(3)) {
            assertSame(spell(collect(actual, col("*"))), expected, what);
          } else {
            Condition condition = conditions.get(0);
            List<IndexedRow> rows = spell(collect(actual.where(condition.column()), col("*")));
            assertSame(rows, passing(0), what + " where " + condition.filter());
          }
        });
  }

  private List<IndexedRow> passing(int condition) {
    return expected.stream().filter(row -> passes(row, condition)).toList();
  }

  private boolean passes(IndexedRow row, int condition) {
    InternalRow outcome = outcomes.get((int) row.index());
    return !outcome.isNullAt(condition) && outcome.getBoolean(condition);
  }

  /** Reports the first difference, where comparing the lists would print thousands of rows. */
  private void assertSame(List<IndexedRow> actual, List<IndexedRow> wanted, String what) {
    String description = what + " as " + requested.catalogString();
    for (int i = 0; i < Math.min(actual.size(), wanted.size()); i++) {
      if (!actual.get(i).equals(wanted.get(i))) {
        assertThat(actual.get(i)).as("%s", description).isEqualTo(wanted.get(i));
      }
    }
    assertThat(actual.size()).as("rows of %s", description).isEqualTo(wanted.size());
  }

  private List<IndexedRow> spell(List<InternalRow> rows) {
    return rows.stream()
        .map(row -> new IndexedRow(index(row), RowText.of(row, requested)))
        .toList();
  }

  /** Returns the columns and then the row index, in the file's order. */
  private static List<InternalRow> collect(Dataset<Row> frame, Column... columns) {
    List<Column> selected = new ArrayList<>(List.of(columns));
    selected.add(col("_metadata.row_index"));
    InternalRow[] rows =
        frame
            .select(selected.toArray(Column[]::new))
            .queryExecution()
            .executedPlan()
            .executeCollect();
    return Arrays.stream(rows).sorted(Comparator.comparingLong(Comparison::index)).toList();
  }

  private static long index(InternalRow row) {
    return row.getLong(row.numFields() - 1);
  }
}
