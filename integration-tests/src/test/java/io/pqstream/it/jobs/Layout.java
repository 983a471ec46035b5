package io.pqstream.it.jobs;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * How a table lies in its files. All have the same columns. Where values are large, those of the
 * first file are not, and a few are far larger than the rest.
 */
enum Layout {
  SMALL_VALUES(600, 3, "20 + id % 50", "snappy", 20, 20_000, true),
  PAGE_FOR_EACH_VALUE(60, 3, heavyTail(700_000), "uncompressed", 1, 1 << 27, true),
  HUGE_PAGES(60, 3, heavyTail(2_200_000), "snappy", 1000, 1 << 27, false),
  /** Its values take hundreds of times the bytes of its files. */
  COMPRESSED(60, 3, heavyTail(700_000), "zstd", 3, 3000, false),
  /** No large value, and one row group that is large enough for tasks to share. */
  ONE_ROW_GROUP(3000, 1, "8000", "uncompressed", 50, 1 << 27, false);

  final int rows;
  final int files;
  final String codec;
  final int pageRows;
  final int rowGroupBytes;
  final boolean partitioned;
  private final String size;

  Layout(
      int rows,
      int files,
      String size,
      String codec,
      int pageRows,
      int rowGroupBytes,
      boolean partitioned) {
    this.rows = rows;
    this.files = files;
    this.size = size;
    this.codec = codec;
    this.pageRows = pageRows;
    this.rowGroupBytes = rowGroupBytes;
    this.partitioned = partitioned;
  }

  private static String heavyTail(int largest) {
    return "case when id < 20 or id % 4 = 0 then 40 + id when id % 17 = 5 then "
        + largest
        + " else 70000 + id * 50 end";
  }

  /**
   * Returns the rows. Steps keep {@code key} unique, {@code label} and {@code part} free of nulls,
   * and {@code crc} the checksum of {@code blob}. Some images are the same as the one before.
   */
  Dataset<Row> rows(SparkSession spark) {
    return spark
        .range(0, rows, 1, files)
        .selectExpr("id", "int(id) i", "if(id % 10 = 2, id - 1, id) twin")
        .selectExpr("*", repeats("id") + " n")
        .selectExpr(
            "*",
            "if(id % 7 = 3, null, binary(repeat(sha1(string(id)), n))) blob",
            "binary(repeat(substring(sha1(string(-twin)), 1, 20), " + repeats("twin") + ")) bytes")
        .selectExpr(
            "id key",
            "i * 3 % 7 label",
            "if(id % 9 = 4, null, i * 37 % 23) score",
            "if(id % 6 = 1, null, date_add(date '2019-12-29', i % 11)) born",
            "if(id % 8 = 7, null, slice(array(i, null, 9, null), 1, i % 5)) numbers",
            "map('a', i, 'b', if(id % 2 = 0, null, -i)) pairs",
            "array(named_struct('x', i, 'y', 'one'), null,"
                + " named_struct('x', int(null), 'y', if(id % 3 = 0, null, string(id)))) points",
            "crc32(blob) crc",
            "blob",
            "if(id % 11 = 0, null, if(id = 25, '', concat('é€', id, repeat('😀 words and more', n))))"
                + " text",
            "if(id % 13 = 0, null, named_struct('bytes', if(id % 19 = 2, null, bytes),"
                + " 'path', concat(id, if(id % 5 = 0, '.png', '.jpg')))) image",
            "i % 2 part");
  }

  private String repeats(String id) {
    return "int((" + size.replace("id", id) + ") / 40) + 1";
  }
}
