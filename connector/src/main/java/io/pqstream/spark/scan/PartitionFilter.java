package io.pqstream.spark.scan;

import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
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
 * Drops the files whose partition values certainly fail source filters. It serves dynamic partition
 * pruning, and static pruning where Catalyst's expressions are out of reach. What it cannot judge,
 * such as a collated string or a float, it keeps.
 */
final class PartitionFilter {
  private static final Predicate<DataFile> KEEP = file -> true;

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

  private final StructField[] columns;

  private PartitionFilter(StructType partitionSchema) {
    this.columns = partitionSchema.fields();
  }

  static List<DataFile> apply(List<Filter> filters, StructType partitions, List<DataFile> files) {
    PartitionFilter compiler = new PartitionFilter(partitions);
    List<Predicate<DataFile>> tests = filters.stream().map(compiler::compile).toList();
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
    return KEEP;
  }

  private Predicate<DataFile> nullness(String attribute, boolean isNull) {
    int ordinal = ordinal(attribute);
    return ordinal < 0 ? KEEP : file -> (file.partitionValues().get(ordinal) == null) == isNull;
  }

  private Predicate<DataFile> oneOf(String attribute, List<Object> literals) {
    int ordinal = ordinal(attribute);
    if (ordinal < 0 || !literals.stream().allMatch(PartitionFilter::isExact)) {
      return KEEP;
    }
    Set<Object> wanted = new TreeSet<>(PartitionFilter::compare);
    literals.forEach(literal -> wanted.add(PartitionValues.internal(literal)));
    return present(ordinal, wanted::contains);
  }

  private Predicate<DataFile> comparison(
      String attribute, @Nullable Object literal, IntPredicate accepts) {
    int ordinal = ordinal(attribute);
    if (ordinal < 0 || literal == null || !isExact(literal)) {
      return KEEP;
    }
    Object bound = PartitionValues.internal(literal);
    return present(ordinal, value -> accepts.test(compare(value, bound)));
  }

  private static Predicate<DataFile> present(int ordinal, Predicate<Object> test) {
    return file -> {
      Object value = file.partitionValues().get(ordinal);
      return value != null && test.test(value);
    };
  }

  /** Returns the position of a partition column that can be judged, or -1. */
  private int ordinal(String attribute) {
    for (int i = 0; i < columns.length; i++) {
      DataType type = columns[i].dataType();
      if (ColumnNames.refersTo(attribute, columns[i].name())
          && (ORDERED.contains(type) || type instanceof DecimalType)) {
        return i;
      }
    }
    return -1;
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
