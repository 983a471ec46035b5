package io.pqstream.spark.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NestedShapesTest {
  private static final String STANDARD =
      """
      optional group s { optional int32 a; required group t { optional binary b (STRING); } }
      required group l (LIST) { repeated group list { required int64 element; } }
      optional group ll (LIST) { repeated group list { optional group element (LIST) {
        repeated group list { optional group element { optional int32 x; optional binary y; } } } } }
      optional group m (MAP) { repeated group key_value { required int32 key;
        optional group value (MAP) { repeated group key_value {
          required binary key (STRING); required double value; } } } }
      optional group sk (MAP) { repeated group key_value {
        required group key { required int32 a; optional int32 b; } optional int32 value; } }
      """;

  private static final String LEGACY_LISTS =
      """
      optional group two (LIST) { repeated int32 element; }
      optional group pair (LIST) { repeated group element { required int32 a; optional int32 b; } }
      optional group avro (LIST) { repeated group array { optional binary s (STRING); } }
      optional group thrift (LIST) { repeated group thrift_tuple { required int32 n; } }
      optional group hive (LIST) { repeated group bag { optional int32 array_element; } }
      optional group deep (LIST) { repeated group array (LIST) { repeated int32 array; } }
      """;

  private static final String LEGACY_MAPS =
      """
      optional group old (MAP) { repeated group map (MAP_KEY_VALUE) {
        required binary str (STRING); required int32 num; } }
      optional group older (MAP_KEY_VALUE) { repeated group map {
        required int32 key; optional group value { optional int32 a; optional int32 b; } } }
      """;

  private static final String UNANNOTATED =
      """
      repeated int32 numbers;
      repeated group people { optional binary name (STRING); repeated binary tags (STRING); }
      optional group outer { repeated group inner { required int64 n; optional int32 o; } }
      """;

  /** Spark's row reader is the reference here: its vectorized one fails on some legacy shapes. */
  private static final Map<String, String> ROW_READER =
      Map.of("spark.sql.parquet.enableNestedColumnVectorizedReader", "false");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {STANDARD, LEGACY_LISTS, LEGACY_MAPS, UNANNOTATED})
  void readsEveryShape(String fields) throws IOException {
    Parity.of(write(fields)).assertSameUnder(ROW_READER);
  }

  @Test
  void prunesInsideEveryShape() throws IOException {
    Parity read =
        Parity.of(write(STANDARD + LEGACY_LISTS + LEGACY_MAPS + UNANNOTATED))
            .select(
                "s.t.b",
                "pair.b",
                "avro.s",
                "map_values(older).b",
                "outer.inner.o",
                "size(people)");
    List<String> rows = Parity.rows(read.ours());
    // Spark mistakes a two-level list for a three-level one once it has pruned it to one field.
    SharedSpark.withSettings(
        Map.of("spark.sql.optimizer.nestedSchemaPruning.enabled", "false"),
        () -> assertThat(rows).isEqualTo(Parity.rows(read.sparks())));
  }

  @Test
  void readsAMapWithoutValuesAsItsKeys() throws IOException {
    Path file =
        new ExampleFile("required group m (MAP) { repeated group key_value { required int32 k; } }")
            .row(List.of(List.of(List.of(1), List.of(2))))
            .write(folder.resolve("f"));
    Parity.of(file).assertReads("m:array<int>", "[1, 2]");
  }

  @Test
  void namesAListThatBreaksTheFormat() throws IOException {
    Path file = write("optional group bad (LIST) { optional int32 element; }");
    Parity.of(file).assertRefused(file.toString(), "the list bad does not hold one repeated field");
  }

  @Test
  void readsWhatSparkWritesInItsLegacyFormat() {
    Path path = folder.resolve("legacy");
    SharedSpark.withSettings(
        Map.of("spark.sql.parquet.writeLegacyFormat", "true"),
        () ->
            SharedSpark.session()
                .sql(
                    """
                    select array(id, null) a, array(array(id)) b, array(named_struct('x', id)) c,
                      map(id, array(cast(id as decimal(5, 1)))) d from range(0, 3, 1, 1)
                    """)
                .write()
                .parquet(path.toString()));
    Parity.of(path).assertSameUnder(ROW_READER);
  }

  private Path write(String fields) throws IOException {
    return new ExampleFile(fields).randomRows(60).write(folder.resolve("f"));
  }
}
