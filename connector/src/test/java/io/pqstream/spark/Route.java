package io.pqstream.spark;

import io.pqstream.spark.v1.PqStreamFileFormat;
import io.pqstream.testing.SharedSpark;
import org.apache.spark.sql.DataFrameReader;

/** The two ways by which Spark reaches the reader. */
public enum Route {
  V1(PqStreamFileFormat.class.getName()),
  V2("pqstream");

  private final String format;

  Route(String format) {
    this.format = format;
  }

  public DataFrameReader reader() {
    return SharedSpark.session().read().format(format);
  }
}
