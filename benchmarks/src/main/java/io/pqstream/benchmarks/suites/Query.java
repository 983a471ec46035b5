package io.pqstream.benchmarks.suites;

import io.pqstream.benchmarks.data.Lineitem;
import io.pqstream.benchmarks.data.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The queries of the races. Each reads every value that it selects, and yields one row. */
enum Query {
  FULL("lineitem, full scan"),
  SELECTIVE("lineitem, `l_partkey < 200`"),
  Q6("lineitem, Q6"),
  NESTED("nested columns"),
  WIDE("1,000 columns"),
  SMALL_FILES("2,000 small files"),
  ROW_GROUP("one 1 GB row group, 2 cores");

  private static final String Q6_FILTER =
      """
      l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01'
      and l_discount between 0.05 and 0.07 and l_quantity < 24\
      """;

  private final String title;

  Query(String title) {
    this.title = title;
  }

  static Query named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  String title() {
    return title;
  }

  int cores() {
    return this == ROW_GROUP ? 2 : 1;
  }

  /** Returns the table's folder, after generating it if need be. */
  Path table(SparkSession spark) throws IOException {
    return switch (this) {
      case FULL, SELECTIVE, Q6 -> Lineitem.folder(spark);
      case NESTED -> Tables.nested(spark);
      case WIDE -> Tables.wide(spark);
      case SMALL_FILES -> Tables.smallFiles(spark);
      case ROW_GROUP -> Tables.oneRowGroup(spark);
    };
  }

  /** Lists the files, infers the schema, plans and runs: all that a user waits for. */
  List<Row> run(SparkSession spark, String format) throws IOException {
    return plan(spark, format).collectAsList();
  }

  Dataset<Row> plan(SparkSession spark, String format) throws IOException {
    return over(spark.read().format(format).load(table(spark).toString()));
  }

  Dataset<Row> over(Dataset<Row> table) {
    return switch (this) {
      case FULL -> sumLineitem(table);
      case SELECTIVE -> sumLineitem(table.where("l_partkey < 200"));
      case Q6 -> table.where(Q6_FILTER).selectExpr("sum(l_extendedprice * l_discount)");
      case NESTED ->
          table.selectExpr(
              "sum(hash(id, customer, scores, items, map_keys(counters), map_values(counters)))");
      case WIDE -> table.selectExpr("sum(hash(*))");
      case SMALL_FILES, ROW_GROUP ->
          table.selectExpr(
              "sum(id)", "bit_xor(device)", "sum(kind)", "max(reading)", "sum(length(trace))");
    };
  }

  static Dataset<Row> sumLineitem(Dataset<Row> lineitem) {
    return lineitem.selectExpr(
        "sum(l_orderkey)",
        "sum(l_partkey)",
        "sum(l_suppkey)",
        "sum(l_linenumber)",
        "sum(bigint(l_quantity))",
        "sum(bigint(l_extendedprice))",
        "max(l_discount)",
        "max(l_tax)",
        "sum(length(l_returnflag))",
        "sum(length(l_linestatus))",
        "sum(unix_date(l_shipdate))",
        "sum(unix_date(l_commitdate))",
        "sum(unix_date(l_receiptdate))",
        "sum(length(l_shipinstruct))",
        "sum(length(l_shipmode))",
        "sum(length(l_comment))");
  }
}
