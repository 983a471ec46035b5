package io.pqstream.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What {@code show()} prints. */
public final class Shown {
  private Shown() {}

  public static String text(Dataset<Row> rows, int count, int truncate, boolean vertical) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    scala.Console.withOut(
        new PrintStream(printed, true, UTF_8),
        () -> {
          rows.show(count, truncate, vertical);
          return null;
        });
    return printed.toString(UTF_8);
  }
}
