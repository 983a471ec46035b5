package io.pqstream.property;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import net.jqwik.api.lifecycle.PropagationMode;

/** Random tables, in random layouts from two writers, read as Spark's own reader reads them. */
@AddLifecycleHook(value = SeedOverride.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
@PropertyDefaults(
    shrinking = ShrinkingMode.OFF,
    edgeCases = EdgeCasesMode.NONE,
    afterFailure = AfterFailureMode.PREVIOUS_SEED)
class AgreementWithSparkTest {
  private Path folder;

  @BeforeTry
  void createFolder() throws IOException {
    folder = Files.createTempDirectory("pqstream-property");
  }

  @AfterTry
  void deleteFolder() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  @Property(seed = "1", tries = 20)
  void filesFromParquetJava(
      @ForAll("lawlessTables") Table table,
      @ForAll("javaLayouts") JavaLayout layout,
      @ForAll("seeds") long readSeed)
      throws IOException {
    Comparison.assertAgreement(
        layout.write(table, folder.resolve("file.parquet")),
        JavaLayout.PLAIN.write(table, folder.resolve("twin.parquet")),
        new Draw(readSeed));
  }

  @Property(seed = "2", tries = 7)
  void filesFromDuckDb(
      @ForAll("standardTables") Table table,
      @ForAll("duckLayouts") DuckLayout layout,
      @ForAll("seeds") long readSeed)
      throws IOException, SQLException {
    Path source = JavaLayout.PLAIN.write(table, folder.resolve("source.parquet"));
    // DuckDB changes some types, and pads runs of levels in a way that some Sparks refuse.
    Path retyped = DuckLayout.PLAIN.copy(source, folder.resolve("retyped.parquet"));
    Comparison.assertAgreement(
        layout.copy(source, folder.resolve("file.parquet")),
        JavaLayout.PLAIN.copy(retyped, folder.resolve("twin.parquet")),
        new Draw(readSeed));
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Provide
  Arbitrary<Table> lawlessTables() {
    return seeds().map(seed -> new Table(seed, true));
  }

  @Provide
  Arbitrary<Table> standardTables() {
    return seeds().map(seed -> new Table(seed, false));
  }

  @Provide
  Arbitrary<JavaLayout> javaLayouts() {
    return JavaLayout.arbitrary();
  }

  @Provide
  Arbitrary<DuckLayout> duckLayouts() {
    return DuckLayout.arbitrary();
  }
}
