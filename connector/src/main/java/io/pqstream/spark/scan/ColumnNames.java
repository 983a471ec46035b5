package io.pqstream.spark.scan;

/** Column names as SQL and source filters spell them. */
final class ColumnNames {
  private ColumnNames() {}

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** Tells whether a filter's attribute is the top-level column {@code name}. */
  static boolean refersTo(String attribute, String name) {
    return attribute.equals(quote(name))
        || (attribute.equals(name) && name.indexOf('.') < 0 && name.indexOf('`') < 0);
  }
}
