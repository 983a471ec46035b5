package io.pqstream.spark.v2;

import java.util.List;

/** Column names as SQL and source filters spell them. */
final class ColumnNames {
  private ColumnNames() {}

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** Returns the attributes by which a filter may name the top-level column {@code name}. */
  static List<String> spellings(String name) {
    boolean needsQuotes = name.contains(".") || name.contains("`");
    return needsQuotes ? List.of(quote(name)) : List.of(quote(name), name);
  }
}
