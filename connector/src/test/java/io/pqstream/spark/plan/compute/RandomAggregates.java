package io.pqstream.spark.plan.compute;

import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws queries of one table, over the columns of {@link EdgeValues} and {@code text}. */
final class RandomAggregates {
  private final Random random;

  RandomAggregates(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  String query() {
    String where = random.nextInt(3) == 0 ? "" : " where " + condition(2);
    if (random.nextInt(4) == 0) {
      return "select j, word, price, day, s, wide, part, %s, %s from edges%s"
          .formatted(key(), oneOf("price * (1 - rate)", "wide * wild_c + j", decimal(2)), where);
    }
    List<String> keys = Stream.generate(this::key).limit(random.nextInt(4)).distinct().toList();
    String results =
        Stream.concat(keys.stream(), Stream.generate(this::call).limit(random.nextInt(1, 5)))
            .collect(Collectors.joining(", "));
    return "select "
        + results
        + " from edges"
        + where
        + (keys.isEmpty() ? "" : " group by " + String.join(", ", keys));
  }

  private String key() {
    return oneOf(
        "i",
        "j",
        "b",
        "word",
        "flag",
        "part",
        "rate",
        "wild_d",
        "f",
        "wild_l",
        "bytes",
        "s.n",
        "s.word",
        "year(day)",
        "text",
        "lower(word)",
        "hour(moment)",
        "date_format(day, 'MMM')",
        "concat(word, i)",
        "i > s.n",
        "length(text)",
        "wild_l % 7",
        "pmod(wild_i, 10)",
        "pmod(b, 100y)");
  }

  private String call() {
    String call =
        switch (random.nextInt(9)) {
          case 0 ->
              "count(" + oneOf("*", "s", "word", "wild_w", "nullif(word, 'a')", number(1)) + ")";
          case 1 ->
              oneOf("min", "max")
                  + "("
                  + oneOf(
                      "word",
                      "text",
                      "raw",
                      "day",
                      "moment",
                      "flag",
                      "upper(word)",
                      "s.word",
                      "part")
                  + ")";
          case 2 ->
              oneOf("min", "max")
                  + "("
                  + oneOf(integer(2), floating(2), "price", "rate", "f")
                  + ")";
          case 3, 4 -> oneOf("avg", "try_avg") + "(" + number(2) + ")";
          default -> oneOf("sum", "sum", "try_sum") + "(" + number(2) + ")";
        };
    return random.nextInt(5) == 0 ? call + " filter (where " + condition(1) + ")" : call;
  }

  private String number(int depth) {
    return switch (random.nextInt(3)) {
      case 0 -> integer(depth);
      case 1 -> decimal(depth);
      default -> floating(depth);
    };
  }

  private String integer(int depth) {
    return depth == 0 || random.nextInt(3) == 0
        ? oneOf(
            "b",
            "i",
            "j",
            "l",
            "wild_i",
            "wild_l",
            "s.n",
            "3",
            "length(text)",
            "length(word)",
            "octet_length(text)",
            "length(raw)",
            "month(day)",
            "datediff(day, other_day)",
            "try_cast(word as int)",
            "unix_date(day)")
        : combined(depth, this::integer, "%", "div", "tinyint", "int", "bigint");
  }

  private String decimal(int depth) {
    return depth == 0 || random.nextInt(3) == 0
        ? oneOf("price", "price", "rate", "wild_c", "wide", "wild_w", "1.5", "(1 - rate)")
        : combined(
            depth, this::decimal, "/", "*", "decimal(6,1)", "decimal(20,5)", "decimal(10,0)");
  }

  private String floating(int depth) {
    return depth == 0 || random.nextInt(3) == 0
        ? oneOf("d", "f", "wild_d", "0.1d")
        : combined(depth, this::floating, "/", "/", "double", "double", "float");
  }

  /** Takes two more operators, and then the types to which other numbers are cast. */
  private String combined(
      int depth, IntFunction<String> same, String operator, String other, String... types) {
    String left = same.apply(depth - 1);
    String right = same.apply(depth - 1);
    return switch (random.nextInt(9)) {
      case 0 -> oneOf("cast(", "try_cast(") + number(depth - 1) + " as " + oneOf(types) + ")";
      case 1 ->
          "case when "
              + condition(depth - 1)
              + " then "
              + left
              + oneOf("", " else " + right)
              + " end";
      case 2 -> oneOf("coalesce", "try_add", "try_multiply") + "(" + left + ", " + right + ")";
      case 3 -> "if(" + right + " = 0, null, " + left + " " + operator + " " + right + ")";
      default -> "(" + left + " " + oneOf("+", "-", "*", "*", operator, other) + " " + right + ")";
    };
  }

  private String condition(int depth) {
    return switch (random.nextInt(depth == 0 ? 2 : 6)) {
      case 0 ->
          number(depth / 2)
              + " "
              + oneOf("<", "<=", ">", ">=", "=", "<>", "<=>")
              + " "
              + number(depth / 2);
      case 1 ->
          oneOf(
              "flag",
              "day > other_day",
              "lower(word) like 'a%'",
              "word rlike '[0-9]'",
              "text like '%b%d%'",
              "text not like 'a%%f%h'",
              "text like 'a%a%a'",
              "text like '_%a%b'",
              "text like '%é%a%'",
              "length(text) > 3",
              "i in (1, 2, null)",
              "s is null",
              "s.n is not null",
              "get_json_object(word, '$.k') = '7'",
              "part = 'first' or i = 0",
              "word < s.word",
              "hour(moment) = 3",
              "d > (select avg(d) from edges)",
              "exists(array(i, s.n), x -> x > 2)");
      case 2 -> "not (" + condition(depth - 1) + ")";
      case 3 -> "(" + number(depth - 1) + ") is " + oneOf("null", "not null");
      default ->
          "(("
              + condition(depth - 1)
              + ") "
              + oneOf("and", "or")
              + " ("
              + condition(depth - 1)
              + "))";
    };
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
