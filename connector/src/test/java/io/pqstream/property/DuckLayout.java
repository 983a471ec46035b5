package io.pqstream.property;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * How DuckDB lays a table out. Its V2 brings the delta and split encodings, and it adds a Bloom
 * filter to each dictionary.
 */
record DuckLayout(String codec, String version, int rowGroupRows, int dictionaryEntries) {
  /** What parquet-java reads without trouble. */
  static final DuckLayout PLAIN = new DuckLayout("uncompressed", "V1", 100_000, 0);

  static Arbitrary<DuckLayout> arbitrary() {
    return Combinators.combine(
            Arbitraries.of("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"),
            Arbitraries.of("V1", "V2"),
            Arbitraries.of(2048, 100_000),
            Arbitraries.of(0, 20, 100_000))
        .as(DuckLayout::new);
  }

  /** Writes the rows of another Parquet file, in their order. */
  Path copy(Path source, Path file) throws SQLException {
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute("SET threads = 1; SET autoinstall_known_extensions = false");
      statement.execute(
          """
          COPY (FROM read_parquet('%s')) TO '%s' (FORMAT parquet, COMPRESSION %s,
            PARQUET_VERSION %s, ROW_GROUP_SIZE %s, DICTIONARY_SIZE_LIMIT %s)\
          """
              .formatted(source, file, codec, version, rowGroupRows, dictionaryEntries));
    }
    return file;
  }
}
