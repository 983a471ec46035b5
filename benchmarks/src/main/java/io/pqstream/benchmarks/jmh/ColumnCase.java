package io.pqstream.benchmarks.jmh;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.LocalSpark;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The columns that are measured. Each is a file of one column, as Spark writes it. */
public enum ColumnCase {
  BOOLEAN("boolean", Layout.PLAIN, 8, "r % 3 = 0"),
  INT_PLAIN("int", Layout.PLAIN, 4, "r % 1000000"),
  INT_DICTIONARY("int", Layout.DICTIONARY, 4, "r % 1000"),
  INT_DICTIONARY_HALF_NULL("int", Layout.DICTIONARY, 4, halfNull("r % 1000")),
  INT_DELTA("int", Layout.DELTA, 4, "id * 9 + r % 100"),
  LONG_PLAIN("bigint", Layout.PLAIN, 3, "r"),
  LONG_PLAIN_FEW_NULL("bigint", Layout.PLAIN, 3, fewNull("r")),
  LONG_PLAIN_HALF_NULL("bigint", Layout.PLAIN, 3, halfNull("r")),
  LONG_DICTIONARY_ZSTD("bigint", Layout.DICTIONARY, 4, "r % 20000 * 1000003L"),
  LONG_DELTA_ZSTD("bigint", Layout.DELTA, 4, "id * 50000 + r % 100000"),
  FLOAT_PLAIN("float", Layout.PLAIN, 4, "r / 7"),
  DOUBLE_PLAIN_ZSTD("double", Layout.PLAIN, 2, "r / 7"),
  SHORT_STRING_PLAIN("string", Layout.PLAIN, 2, "concat('k', r % 10000000)"),
  SHORT_STRING_PLAIN_HALF_NULL("string", Layout.PLAIN, 2, halfNull("concat('k', r % 10000000)")),
  SHORT_STRING_DICTIONARY("string", Layout.DICTIONARY, 4, "concat('city ', r % 500)"),
  SHORT_STRING_DELTA("string", Layout.DELTA, 2, "concat('/orders/', id * 7 + r % 7)"),
  LONG_STRING_PLAIN_ZSTD("string", Layout.PLAIN, 0.1, "repeat(md5(string(r)), 8 + r % 16)"),
  DECIMAL_12_DICTIONARY_FEW_NULL("decimal(12,2)", Layout.DICTIONARY, 2, fewNull("r % 5000 / 100")),
  DECIMAL_18_FIXED_BYTES("decimal(18,2)", Layout.LEGACY, 2, "r * 1001L / 100"),
  DECIMAL_38_PLAIN("decimal(38,2)", Layout.PLAIN, 0.5, "r * 1001L / 100"),
  TIMESTAMP_INT96("timestamp", Layout.PLAIN, 1, "timestamp_micros(r * 999983L)"),
  LIST(
      "array<int>", Layout.PLAIN, 0.5, fewNull("slice(sequence(r % 999, r % 999 + 9), 1, r % 10)")),
  MAP(
      "map<string,bigint>",
      Layout.DICTIONARY,
      0.5,
      fewNull("map(concat('a', r % 9), r % 100, concat('b', r % 7), r % 1000, 'c', r % 10)")),
  STRUCT(
      "struct<a:bigint,b:double,c:string>",
      Layout.PLAIN,
      1,
      fewNull("struct(r, " + halfNull("r / 7") + ", concat('k', r % 1000))"));

  /** How Spark's writer is set up. {@code LEGACY} is PLAIN, with decimals as fixed bytes. */
  private enum Layout {
    PLAIN,
    DICTIONARY,
    DELTA,
    LEGACY
  }

  private final String type;
  private final Layout layout;
  private final double millionRows;
  private final String value;

  /** Takes an expression of {@code id}, which counts rows, and of {@code r}, a random int. */
  ColumnCase(String type, Layout layout, double millionRows, String value) {
    this.type = type;
    this.layout = layout;
    this.millionRows = millionRows;
    this.value = value;
  }

  /** Returns the name in tables and on the command line. */
  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  StructType schema() {
    return new StructType().add("value", type);
  }

  /** Returns enough rows that opening the file is a small part of reading it. */
  int rows() {
    return Settings.scale((int) (millionRows * 1e6), 30_000);
  }

  /** Returns the file, which is written first if this is its first use. */
  Path file() throws IOException {
    return Generated.parquetFiles(Generated.once("jmh-" + label(), this::write)).get(0);
  }

  private void write(Path folder) throws IOException {
    SparkSession spark = LocalSpark.start(1, Map.of());
    spark.conf().set("spark.sql.parquet.writeLegacyFormat", layout == Layout.LEGACY);
    spark
        .range(0, rows(), 1, 1)
        .selectExpr("id", "hash(id) & 2147483647 AS r")
        .selectExpr("CAST(" + value + " AS " + type + ") AS value")
        .write()
        .option("compression", name().endsWith("ZSTD") ? "zstd" : "snappy")
        .option("parquet.enable.dictionary", layout == Layout.DICTIONARY)
        .option("parquet.writer.version", layout == Layout.DELTA ? "v2" : "v1")
        .parquet(folder.toString());
    Path file = Generated.parquetFiles(folder).get(0);
    // Hadoop's checksum file belongs to local disks, and not to Parquet.
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    requireLayout(file);
  }

  /** Checks that the file is what the case's name says: a writer may give up a dictionary. */
  private void requireLayout(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      String expected = layout == Layout.LEGACY ? "PLAIN" : layout.name();
      for (var chunk : reader.getRowGroups().get(0).getColumns()) {
        for (Encoding encoding : chunk.getEncodingStats().getDataEncodings()) {
          if (!encoding.name().contains(expected)
              || encoding.usesDictionary() != (layout == Layout.DICTIONARY)) {
            throw new IllegalStateException(label() + " was written as " + encoding);
          }
        }
      }
    }
  }

  private static String fewNull(String value) {
    return "if(pmod(hash(id, 1), 50) = 0, NULL, " + value + ")";
  }

  private static String halfNull(String value) {
    return "if(pmod(hash(id, 2), 2) = 0, NULL, " + value + ")";
  }
}
