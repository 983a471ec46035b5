package io.pqstream.spark.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pqstream.spark.shim.SparkVersion;
import io.pqstream.testing.SharedSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** One read, made by Spark's reader with pushdown off and by pqstream without its fallback. */
public record Parity(
    Path path, UnaryOperator<DataFrameReader> reader, UnaryOperator<Dataset<Row>> query) {
  /** Sends pqstream's reads through the V1 file format, as catalog tables go. */
  static final Map<String, String> V1 =
      Map.of("spark.sql.sources.useV1SourceList", "parquet,pqstream");

  public static Parity of(Path path) {
    return new Parity(path, UnaryOperator.identity(), UnaryOperator.identity());
  }

  static boolean sparkSince(int major, int minor) {
    return SparkVersion.isAtLeast(major, minor);
  }

  Parity schema(String ddl) {
    return new Parity(path, r -> reader.apply(r).schema(ddl), query);
  }

  Parity schema(StructType schema) {
    return new Parity(path, r -> reader.apply(r).schema(schema), query);
  }

  public Parity option(String name, String value) {
    return new Parity(path, r -> reader.apply(r).option(name, value), query);
  }

  public Parity select(String... expressions) {
    return new Parity(path, reader, frame -> query.apply(frame).selectExpr(expressions));
  }

  public Parity where(String condition) {
    return new Parity(path, reader, frame -> query.apply(frame).where(condition));
  }

  public Dataset<Row> ours() {
    return read("pqstream");
  }

  public Dataset<Row> sparks() {
    return read("parquet");
  }

  /** Asserts the same schema, with nullability and metadata, and the same rows, of some number. */
  public void assertSame() {
    Dataset<Row> ours = ours();
    Dataset<Row> sparks = sparks();
    assertThat(ours.schema().json()).isEqualTo(sparks.schema().json());
    assertThat(rows(ours))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(rowsWithoutPushdown(sparks));
  }

  public void assertSameUnder(Map<String, String> settings) {
    SharedSpark.withSettings(settings, this::assertSame);
  }

  /** Asserts that both readers fail, and that both say {@code words}. */
  public void assertBothRefuse(String words) {
    assertThat(catchThrowable(() -> rows(sparks()))).hasStackTraceContaining(words);
    assertRefused(words);
  }

  public void assertRefused(String... words) {
    Throwable failure = catchThrowable(() -> rows(ours()));
    for (String word : words) {
      assertThat(failure).hasStackTraceContaining(word);
    }
  }

  /** Asserts pqstream's result where Spark's reader has none. */
  public void assertReads(String schema, String... rows) {
    Dataset<Row> ours = ours();
    assertThat(ours.schema().catalogString()).isEqualTo("struct<" + schema + ">");
    assertThat(rows(ours)).containsExactlyInAnyOrder(rows);
  }

  private Dataset<Row> read(String format) {
    return query.apply(
        reader.apply(SharedSpark.session().read().format(format)).load(path.toString()));
  }

  static List<String> rowsWithoutPushdown(Dataset<Row> frame) {
    List<String> rows = new ArrayList<>();
    SharedSpark.withSettings(
        Map.of("spark.sql.parquet.filterPushdown", "false"), () -> rows.addAll(rows(frame)));
    return rows;
  }

  /** Returns rows as text, since {@link Row#equals} compares nested byte arrays by identity. */
  static List<String> rows(Dataset<Row> frame) {
    List<String> rows = new ArrayList<>();
    SharedSpark.withSettings(
        Map.of("spark.sql.datetime.java8API.enabled", "true"),
        () -> frame.toDF().select("*").collectAsList().forEach(row -> rows.add(fields(row))));
    return rows;
  }

  private static String fields(Row row) {
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      fields.add(text(row.get(i)));
    }
    return String.join(" ", fields);
  }

  private static String text(Object value) {
    if (value instanceof Row row) {
      return "{" + fields(row) + "}";
    }
    if (value instanceof scala.Tuple2<?, ?> entry) {
      return text(entry._1()) + ":" + text(entry._2());
    }
    if (value instanceof scala.collection.Iterable<?> values) {
      List<String> elements = new ArrayList<>();
      for (scala.collection.Iterator<?> rest = values.iterator(); rest.hasNext(); ) {
        elements.add(text(rest.next()));
      }
      return elements.toString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }
}
