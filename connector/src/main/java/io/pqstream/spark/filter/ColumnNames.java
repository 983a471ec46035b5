package io.pqstream.spark.filter;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads the names in filters, where {@code a.b} is a struct's field and {@code `a.b`} a column. */
public final class ColumnNames {
  private ColumnNames() {}

  public static List<String> parse(String attribute) {
    List<String> path = new ArrayList<>();
    StringBuilder name = new StringBuilder();
    boolean quoted = false;
    int position = 0;
    while (position < attribute.length()) {
      char next = attribute.charAt(position++);
      if (next == '`' && quoted && attribute.startsWith("`", position)) {
        name.append(attribute.charAt(position++));
      } else if (next == '`') {
        quoted = !quoted;
      } else if (next == '.' && !quoted) {
        path.add(name.toString());
        name.setLength(0);
      } else {
        name.append(next);
      }
    }
    path.add(name.toString());
    return path;
  }

  /** Returns the type of a field that is reached through structs, or null if there is none. */
  public static @Nullable DataType typeOf(List<String> path, StructType schema) {
    DataType type = schema;
    for (String name : path) {
      if (!(type instanceof StructType struct) || struct.getFieldIndex(name).isEmpty()) {
        return null;
      }
      type = struct.apply(name).dataType();
    }
    return type;
  }
}
