package io.pqstream.cli;

import io.pqstream.diagnose.Text;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = {
      "Run Spark SQL on your own files.",
      "Name a file or folder as pqstream.`PATH`. In a shell, put the statement in single quotes:"
          + " between double quotes, the shell runs what is in backticks."
    },
    footer = {
      "  pqstream sql 'select count(*) from pqstream.`/data/events`'",
      "  pqstream sql -n 5 'select id, length(payload) from pqstream.`big.parquet`'"
    })
final class SqlCommand extends Subcommand {
  private static final int MOST = 100_000_000;

  @Parameters(arity = "1..*", paramLabel = "STATEMENT", description = "Run in the order given.")
  List<String> statements;

  @Option(
      names = {"-n", "--rows"},
      paramLabel = "N",
      description = "Print at most N rows (default: ${DEFAULT-VALUE}).")
  int mostRows = 100;

  @Option(
      names = {"-w", "--width"},
      paramLabel = "N",
      description = "Cut values after N characters (default: ${DEFAULT-VALUE}).")
  int width = 80;

  @Mixin SparkSettings settings;

  @Override
  public Integer call() throws Exception {
    require(mostRows > 0 && mostRows <= MOST, "--rows takes 1 to " + MOST);
    require(width > 0 && width <= MOST, "--width takes 1 to " + MOST);
    for (String statement : statements) {
      require(!statement.matches("-\\S+"), "Unknown option: '" + statement + "'");
      require(
          !statement.matches("(?is).*\\bfrom\\s+pqstream\\.(\\s+[^`\\s].*|\\s*|[/'\"].*)"),
          "No path in backticks follows 'pqstream.'. Put the statement in single quotes, or the"
              + " shell runs what is in backticks");
    }
    try (CommandSpark spark = settings.start(this)) {
      for (String statement : statements) {
        Dataset<Row> result =
            Progress.during(err(), spark::tasksDone, () -> spark.session().sql(statement));
        StructField[] fields = result.schema().fields();
        if (fields.length > 0) {
          print(fields, Progress.during(err(), spark::tasksDone, () -> firstRowsAsText(result)));
        }
      }
    }
    return ExitCode.OK;
  }

  /** Cuts values in the tasks: a hundred whole blobs would not fit the driver's heap. */
  private List<Row> firstRowsAsText(Dataset<Row> result) {
    StructField[] fields = result.schema().fields();
    String[] names = new String[fields.length];
    String[] texts = new String[fields.length];
    for (int i = 0; i < fields.length; i++) {
      names[i] = "c" + i;
      texts[i] =
          fields[i].dataType() instanceof BinaryType
              ? "hex(substring(" + names[i] + ", 1, " + (width / 2 + 1) + "))"
              : "substring(cast(" + names[i] + " as string), 1, " + (widthOf(fields[i]) + 1) + ")";
    }
    return result.toDF(names).selectExpr(texts).takeAsList(mostRows + 1);
  }

  /** Numbers are never cut, and neither is the one value that EXPLAIN returns. */
  private int widthOf(StructField field) {
    return isNumber(field.dataType()) || field.name().equals("plan") ? MOST : width;
  }

  private void print(StructField[] fields, List<Row> rows) {
    if (fields.length == 1 && fields[0].name().equals("plan") && rows.size() == 1) {
      cell(rows.get(0), 0, fields[0]).lines().map(Text::printable).forEach(out()::println);
      return;
    }
    Table table = new Table(column -> isNumber(fields[column].dataType()));
    table.add(List.of(fields).stream().map(StructField::name).toArray(String[]::new));
    for (Row row : rows.subList(0, Math.min(mostRows, rows.size()))) {
      table.add(
          IntStream.range(0, fields.length)
              .mapToObj(column -> cell(row, column, fields[column]))
              .toArray(String[]::new));
    }
    table.print(out(), "");
    if (rows.size() > mostRows) {
      err().println("There is more after " + Text.count(mostRows, "row") + ": raise --rows.");
    }
  }

  private String cell(Row row, int column, StructField field) {
    String text = row.isNullAt(column) ? "NULL" : row.getString(column);
    int most = widthOf(field);
    return row.isNullAt(column) || text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most)) + "...";
  }

  private static boolean isNumber(DataType type) {
    return type instanceof NumericType;
  }
}
