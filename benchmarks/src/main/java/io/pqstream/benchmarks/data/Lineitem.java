package io.pqstream.benchmarks.data;

import io.pqstream.benchmarks.harness.Generated;
import io.pqstream.benchmarks.harness.Settings;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Date;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** TPC-H's lineitem at scale 1, in one Snappy file that Spark writes with its defaults. */
public final class Lineitem {
  private static final String SCHEMA =
      """
      l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber int,
      l_quantity decimal(12,2), l_extendedprice decimal(12,2), l_discount decimal(12,2),
      l_tax decimal(12,2), l_returnflag string, l_linestatus string, l_shipdate date,
      l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string,
      l_comment string\
      """;

  private Lineitem() {}

  public static Path folder(SparkSession spark) throws IOException {
    FlatMapFunction<Long, Row> generate = unused -> rows();
    return Generated.once(
        "lineitem",
        path ->
            spark
                .range(0, 1, 1, 1)
                .flatMap(generate, Encoders.row(StructType.fromDDL(SCHEMA)))
                .write()
                .parquet(path.toString()));
  }

  /** Returns the same table with a folder for each year of shipping. */
  public static Path byYear(SparkSession spark) throws IOException {
    return Generated.once(
        "lineitem-by-year",
        path ->
            spark
                .read()
                .parquet(folder(spark).toString())
                .selectExpr("*", "year(l_shipdate) year")
                .coalesce(1)
                .write()
                .partitionBy("year")
                .parquet(path.toString()));
  }

  /** Returns the same table with every column and the footer encrypted, in AES_GCM_V1. */
  public static Path encrypted(SparkSession spark) throws IOException {
    return Generated.once(
        "lineitem-encrypted",
        path ->
            spark
                .read()
                .parquet(folder(spark).toString())
                .coalesce(1)
                .write()
                .options(BenchmarkKms.OPTIONS)
                .option("parquet.encryption.uniform.key", "lineitem")
                .parquet(path.toString()));
  }

  private static Iterator<Row> rows() {
    Distributions distributions = Distributions.getDefaultDistributions();
    LineItemGenerator items =
        Settings.smoke()
            ? new LineItemGenerator(
                0.002, 1, 1, distributions, new TextPool(1 << 20, distributions))
            : new LineItemGenerator(1, 1, 1);
    return StreamSupport.stream(items.spliterator(), false).map(Lineitem::row).iterator();
  }

  private static Row row(LineItem item) {
    return RowFactory.create(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity() * 100, 2),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        date(item.getShipDate()),
        date(item.getCommitDate()),
        date(item.getReceiptDate()),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  private static Date date(int day) {
    return Date.valueOf(LocalDate.ofEpochDay(day));
  }
}
