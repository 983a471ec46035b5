package io.pqstream.read.type;

import java.util.List;
import java.util.stream.Collectors;

/** What a caller wants a column's values as. Each prints as SQL spells it, for messages. */
public sealed interface ColumnType {
  /** Returns how many leaves of a file usually hold a value of this type. */
  default long leafCount() {
    return 1;
  }

  /** The types that take no parameter. */
  enum Simple implements ColumnType {
    BOOLEAN("boolean"),
    BYTE("tinyint"),
    SHORT("smallint"),
    INT("int"),
    LONG("bigint"),
    FLOAT("float"),
    DOUBLE("double"),
    STRING("string"),
    BINARY("binary"),
    /** Days since the epoch. */
    DATE("date"),
    /** An instant, in microseconds since the epoch. */
    TIMESTAMP("timestamp"),
    /** A date and time in no zone, in microseconds since the epoch. */
    LOCAL_TIMESTAMP("timestamp_ntz"),
    MONTHS("interval year to month"),
    MICROSECONDS("interval day to second"),
    /** A struct of two binaries: the value, and then its metadata. */
    VARIANT("variant"),
    NULL("void");

    private final String sql;

    Simple(String sql) {
      this.sql = sql;
    }

    @Override
    public String toString() {
      return sql;
    }
  }

  /** An unscaled long, or big-endian bytes if the precision is over {@link #LONG_DIGITS}. */
  record Decimal(int precision, int scale) implements ColumnType {
    public static final int LONG_DIGITS = 18;

    @Override
    public String toString() {
      return "decimal(" + precision + "," + scale + ")";
    }
  }

  /** Nanoseconds since midnight, cut to {@code digits} after the second. */
  record TimeOfDay(int digits) implements ColumnType {
    @Override
    public String toString() {
      return "time(" + digits + ")";
    }
  }

  /** A struct of the microseconds since the epoch and the nanoseconds within the last. */
  record NanosTimestamp(int digits) implements ColumnType {
    @Override
    public String toString() {
      return "timestamp(" + digits + ")";
    }
  }

  /** Named fields. */
  record Struct(List<Column> fields) implements ColumnType {
    @Override
    public long leafCount() {
      return fields.stream().mapToLong(field -> field.type().leafCount()).sum();
    }

    @Override
    public String toString() {
      return fields.stream()
          .map(field -> field.name() + ":" + field.type())
          .collect(Collectors.joining(",", "struct<", ">"));
    }
  }

  /** A list. */
  record Array(ColumnType element) implements ColumnType {
    @Override
    public long leafCount() {
      return element.leafCount();
    }

    @Override
    public String toString() {
      return "array<" + element + ">";
    }
  }

  /** Keys with their values. */
  record Map(ColumnType key, ColumnType value) implements ColumnType {
    @Override
    public long leafCount() {
      return key.leafCount() + value.leafCount();
    }

    @Override
    public String toString() {
      return "map<" + key + "," + value + ">";
    }
  }

  /** A type that the caller has and this reader lacks. A file that holds it cannot be streamed. */
  record Unknown(String name) implements ColumnType {
    @Override
    public String toString() {
      return name;
    }
  }
}
