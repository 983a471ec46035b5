package io.pqstream.spark.v2;

import io.pqstream.spark.task.FileMetadataColumn;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.IsNotNull;
import org.apache.spark.sql.sources.IsNull;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Drops the files whose partition values or status certainly fail source filters. It serves dynamic
 * partition pruning, filters on {@code _metadata}, and static pruning where Catalyst's expressions
 * are out of reach. What it cannot judge, such as a collated string or a float, it keeps.
 */
final class PartitionFilter {
  /** Before this, {@code java.sql} values and Spark's differ by calendar or by zone rules. */
  private static final Instant MODERN = Instant.parse("1901-01-01T00:00:00Z");

  private static final Set<DataType> ORDERED =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.StringType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  /** A column that has one value in a whole file. */
  private interface Column {
    @Nullable Object valueIn(DataFile file);
  }

  /** The columns that can be judged, by each spelling that a filter may have for them. */
  private final Map<String, Column> columns = new HashMap<>();

  private PartitionFilter() {}

  /** Returns the files whose partition values may pass. */
  static List<DataFile> apply(List<Filter> filters, StructType partitions, List<DataFile> files) {
    PartitionFilter judge = new PartitionFilter();
    for (StructField field : partitions.fields()) {
      if (ORDERED.contains(field.dataType()) || field.dataType() instanceof DecimalType) {
        int ordinal = partitions.fieldIndex(field.name());
        for (String spelling : ColumnNames.spellings(field.name())) {
          judge.columns.put(spelling, file -> file.partitionValues().get(ordinal));
        }
      }
    }
    return judge.keep(filters, files);
  }

  /** Returns the files whose {@code _metadata} may pass, unless that names a real column. */
  static List<DataFile> applyToStatus(
      List<Filter> filters, StructType table, List<DataFile> files) {
    if (Arrays.stream(table.fieldNames()).anyMatch(FileMetadataColumn.NAME::equalsIgnoreCase)) {
      return files;
    }
    PartitionFilter judge = new PartitionFilter();
    for (String field : FileMetadataColumn.FIELDS_OF_WHOLE_FILE) {
      judge.columns.put(
          FileMetadataColumn.NAME + "." + field,
          file -> FileMetadataColumn.value(field, file.split(0, file.version().length())));
    }
    return judge.keep(filters, files);
  }

  private List<DataFile> keep(List<Filter> filters, List<DataFile> files) {
    List<Predicate<DataFile>> tests = filters.stream().map(this::compile).toList();
    return files.stream().filter(file -> tests.stream().allMatch(t -> t.test(file))).toList();
  }

  private Predicate<DataFile> compile(Filter filter) {
    if (filter instanceof And and) {
      return compile(and.left()).and(compile(and.right()));
    } else if (filter instanceof Or or) {
      return compile(or.left()).or(compile(or.right()));
    } else if (filter instanceof IsNull f) {
      return nullness(f.attribute(), true);
    } else if (filter instanceof IsNotNull f) {
      return nullness(f.attribute(), false);
    } else if (filter instanceof In f) {
      return oneOf(f.attribute(), Arrays.stream(f.values()).filter(Objects::nonNull).toList());
    } else if (filter instanceof EqualTo f) {
      return comparison(f.attribute(), f.value(), order -> order == 0);
    } else if (filter instanceof LessThan f) {
      return comparison(f.attribute(), f.value(), order -> order < 0);
    } else if (filter instanceof LessThanOrEqual f) {
      return comparison(f.attribute(), f.value(), order -> order <= 0);
    } else if (filter instanceof GreaterThan f) {
      return comparison(f.attribute(), f.value(), order -> order > 0);
    } else if (filter instanceof GreaterThanOrEqual f) {
      return comparison(f.attribute(), f.value(), order -> order >= 0);
    }
    return file -> true;
  }

  private Predicate<DataFile> nullness(String attribute, boolean isNull) {
    Column column = columns.get(attribute);
    return column == null ? file -> true : file -> (column.valueIn(file) == null) == isNull;
  }

  private Predicate<DataFile> oneOf(String attribute, List<Object> literals) {
    Column column = columns.get(attribute);
    if (column == null || !literals.stream().allMatch(PartitionFilter::isExact)) {
      return file -> true;
    }
    Set<Object> wanted = new TreeSet<>(PartitionFilter::compare);
    literals.forEach(literal -> wanted.add(PartitionValues.internal(literal)));
    return present(column, wanted::contains);
  }

  private Predicate<DataFile> comparison(
      String attribute, @Nullable Object literal, IntPredicate accepts) {
    Column column = columns.get(attribute);
    if (column == null || literal == null || !isExact(literal)) {
      return file -> true;
    }
    Object bound = PartitionValues.internal(literal);
    return present(column, value -> accepts.test(compare(value, bound)));
  }

  private static Predicate<DataFile> present(Column column, Predicate<Object> test) {
    return file -> {
      Object value = column.valueIn(file);
      return value != null && test.test(value);
    };
  }

  private static boolean isExact(Object literal) {
    if (literal instanceof String text) {
      // Bytes that are not UTF-8 were replaced on the way to a Java string.
      return text.indexOf(0xFFFD) < 0;
    } else if (literal instanceof Date date) {
      return date.toLocalDate().getYear() > 1900;
    }
    return !(literal instanceof Timestamp timestamp) || timestamp.toInstant().isAfter(MODERN);
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object left, Object right) {
    if (left instanceof UTF8String text) {
      // Spark 4 forbids UTF8String.compareTo in its test mode, as it ignores collations.
      return Arrays.compareUnsigned(text.getBytes(), ((UTF8String) right).getBytes());
    }
    return ((Comparable<Object>) left).compareTo(right);
  }
}
