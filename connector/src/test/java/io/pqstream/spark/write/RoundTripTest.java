package io.pqstream.spark.write;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.testing.SharedSpark;
import io.pqstream.write.WrittenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.FileUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Writes random tables under random settings and tiny budgets, with pqstream and with Spark's own
 * writer. Four readers must find no difference, and their filters must lose no row of our file.
 */
class RoundTripTest {
  @Property(tries = 10, seed = "20260101", shrinking = ShrinkingMode.OFF)
  void everyReaderGetsWhatSparksWriterWouldGive(@ForAll("seeds") long seed) throws Exception {
    Random random = new Random(seed);
    Path folder = Files.createTempDirectory("pqstream-round-trip");
    try {
      SharedSpark.withSettings(settings(random), () -> check(random, folder));
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  private static Map<String, String> settings(Random random) {
    String rebase = pick(random, "CORRECTED", "LEGACY");
    return Map.of(
        "spark.sql.parquet.writeLegacyFormat",
        pick(random, "true", "false", "false"),
        "spark.sql.parquet.outputTimestampType",
        pick(random, "INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"),
        "spark.sql.parquet.datetimeRebaseModeInWrite",
        rebase,
        "spark.sql.parquet.int96RebaseModeInWrite",
        rebase,
        "spark.sql.datetime.java8API.enabled",
        "true",
        "spark.sql.codegen.wholeStage",
        "false");
  }

  private static Map<String, String> options(Random random) {
    Map<String, String> options = new HashMap<>();
    options.put("memoryBudget", pick(random, "1k", "200k", "4m"));
    options.put("compression", pick(random, "zstd", "snappy", "gzip", "lz4_raw", "none"));
    options.put("compression.c1", pick(random, "zstd", "snappy", "gzip", "lz4_raw", "none"));
    options.put("pageSize", pick(random, "1", "200", "2k", "1m"));
    options.put("rowGroupSize", pick(random, "20k", "100k", "128m"));
    options.put("parquet.writer.version", pick(random, "v1", "v2"));
    options.put("parquet.enable.dictionary", pick(random, "true", "true", "false"));
    options.put("parquet.dictionary.page.size", pick(random, "50", "500", "100000"));
    options.put("parquet.page.row.count.limit", pick(random, "9", "100", "20000"));
    options.put("parquet.columnindex.truncate.length", pick(random, "5", "64"));
    options.put("parquet.bloom.filter.enabled", pick(random, "true", "false"));
    return options;
  }

  private static void check(Random random, Path folder) throws IOException, SQLException {
    SparkSession spark = SharedSpark.session();
    RandomTable table = new RandomTable(random);
    Dataset<Row> source = spark.createDataFrame(table.rows(), table.schema()).coalesce(1);
    String ours = folder.resolve("ours").toString();
    String theirs = folder.resolve("theirs").toString();
    source.write().format("pqstream").options(options(random)).save(ours);
    source.write().parquet(theirs);
    WrittenFile ourFile = WrittenFile.onlyIn(Path.of(ours));
    WrittenFile theirFile = WrittenFile.onlyIn(Path.of(theirs));

    assertThat(ourFile.footer().getSchema()).isEqualTo(theirFile.footer().getSchema());
    assertThat(ourFile.footer().getKey_value_metadata())
        .hasSameElementsAs(theirFile.footer().getKey_value_metadata());
    assertThat(text(ourFile.rows())).isEqualTo(text(theirFile.rows()));
    assertThat(ColumnIndexValidator.checkContractViolations(ourFile.input())).isEmpty();
    checkWithDuckDb(ourFile, theirFile, random);

    Dataset<Row> reference = spark.read().parquet(theirs);
    List<Row> expected = reference.collectAsList();
    Dataset<Row> inMemory = spark.createDataFrame(expected, reference.schema());
    List<Column> filters = filters(expected, random);
    for (String format : List.of("parquet", "pqstream")) {
      Dataset<Row> read = spark.read().format(format).load(ours);
      assertThat(read.schema()).isEqualTo(reference.schema());
      assertThat(read.collectAsList().stream().map(RoundTripTest::comparable))
          .isEqualTo(expected.stream().map(RoundTripTest::comparable).toList());
      for (Column filter : filters) {
        assertThat(ids(read, filter))
            .as("%s in %s", filter, format)
            .isEqualTo(ids(inMemory, filter));
      }
    }
  }

  /** Compares each flat column with one of its own values. */
  private static List<Column> filters(List<Row> rows, Random random) {
    List<Column> filters = new ArrayList<>();
    for (int i = 0; i < RandomTable.FLAT_COLUMNS; i++) {
      Column column = col("c" + i);
      Object value = rows.get(random.nextInt(rows.size())).get(i + 1);
      if (value == null || isZeroOrNan(value)) {
        filters.add(random.nextBoolean() ? column.isNull() : column.isNotNull());
      } else {
        Column literal = lit(value);
        filters.add(pick(random, column.equalTo(literal), column.gt(literal), column.leq(literal)));
      }
    }
    return filters;
  }

  /** parquet-java looks these up by their bits, and so loses rows of any writer's files. */
  private static boolean isZeroOrNan(Object value) {
    return value instanceof Number number && !(Math.abs(number.doubleValue()) > 0);
  }

  /** Rows compare the byte arrays inside collections by identity. */
  private static Object comparable(Object value) {
    List<Object> parts = new ArrayList<>();
    if (value instanceof Row row) {
      IntStream.range(0, row.size()).forEach(i -> parts.add(comparable(row.get(i))));
    } else if (value instanceof scala.collection.Iterable<?> collection) {
      for (var items = collection.iterator(); items.hasNext(); ) {
        parts.add(comparable(items.next()));
      }
    } else if (value instanceof scala.Tuple2<?, ?> entry) {
      parts.add(entry._1());
      parts.add(comparable(entry._2()));
    } else {
      return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
    }
    return parts;
  }

  private static List<Row> ids(Dataset<Row> table, Column filter) {
    return table.where(filter).select("id").collectAsList();
  }

  private static void checkWithDuckDb(WrittenFile ours, WrittenFile theirs, Random random)
      throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement duckDb = connection.createStatement()) {
      duckDb.execute("set autoinstall_known_extensions = false; set threads = 1");
      duckDb.execute("create view ours as from '" + ours.path() + "'");
      duckDb.execute("create table theirs as from '" + theirs.path() + "'");
      String all = "select cast(t as varchar) from %s t order by id";
      assertThat(query(duckDb, all.replace("%s", "ours")))
          .isEqualTo(query(duckDb, all.replace("%s", "theirs")));
      for (int i = 0; i < RandomTable.FLAT_COLUMNS; i++) {
        long row = random.nextLong(ours.footer().getNum_rows());
        duckDb.execute("set variable v = (select c" + i + " from theirs where id = " + row + ")");
        String where =
            " where c" + i + pick(random, "=", ">", "<=") + "getvariable('v') order by 1";
        assertThat(query(duckDb, "select id from ours" + where))
            .as(where)
            .isEqualTo(query(duckDb, "select id from theirs" + where));
      }
    }
  }

  private static List<String> query(Statement statement, String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        values.add(result.getString(1));
      }
    }
    return values;
  }

  private static List<String> text(List<Group> rows) {
    return rows.stream().map(Object::toString).toList();
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
