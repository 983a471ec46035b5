package io.pqstream.read.filter;

import io.pqstream.prune.ValueSet;
import io.pqstream.read.filter.Condition.All;
import io.pqstream.read.filter.Condition.Any;
import io.pqstream.read.filter.Condition.Member;
import io.pqstream.read.filter.Condition.Substring;
import io.pqstream.spark.filter.ColumnNames;
import io.pqstream.spark.filter.FilterParser;
import io.pqstream.spark.filter.Literals;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Picks the rows of a batch that may pass the filters, so that the other columns are decoded only
 * for those. It drops only rows that Spark would certainly reject. One thread may use it.
 */
public final class RowFilter {
  private static final int LONG_DIGITS = 18;

  private final StructType requested;
  private final BitSet ordinals = new BitSet();
  private final Sieve root;

  private RowFilter(Condition condition, StructType requested) {
    this.requested = requested;
    this.root = compile(condition);
  }

  /**
   * Returns a filter on the top-level columns that {@code usableOrdinal} accepts, or null if it
   * could gain nothing. A bare IS NOT NULL is left to Spark, which infers one for most joins and
   * comparisons, where it seldom drops a row.
   */
  public static @Nullable RowFilter of(
      List<Filter> filters, StructType requested, IntPredicate usableOrdinal) {
    Condition usable = restrict(FilterParser.parse(filters, requested), requested, usableOrdinal);
    List<Condition> selective =
        (usable instanceof All all ? all.parts() : List.of(usable))
            .stream()
                .filter(part -> !(part instanceof Member member && member.values().isAll()))
                .toList();
    return selective.isEmpty() ? null : new RowFilter(new All(selective), requested);
  }

  /** Returns the columns that {@link #select} reads, ascending. */
  public int[] ordinals() {
    return ordinals.stream().toArray();
  }

  /**
   * Puts the numbers of the rows that may pass, ascending, at the front of {@code survivors}, and
   * returns how many there are. That array needs room for all {@code rowCount} rows.
   */
  public int select(ColumnVector[] byOrdinal, int rowCount, int[] survivors) {
    return root.select(byOrdinal, rowCount, survivors);
  }

  private static Condition restrict(Condition condition, StructType schema, IntPredicate usable) {
    if (condition instanceof All all) {
      return Condition.all(
          all.parts().stream().map(part -> restrict(part, schema, usable)).toList());
    }
    if (condition instanceof Any any) {
      return Condition.any(
          any.parts().stream().map(part -> restrict(part, schema, usable)).toList());
    }
    List<String> column =
        condition instanceof Member member ? member.column() : ((Substring) condition).column();
    boolean readable =
        column.size() == 1
            && ColumnNames.typeOf(column, schema) != null
            && usable.test(schema.fieldIndex(column.get(0)));
    return readable ? condition : Condition.ANYTHING;
  }

  private Sieve compile(Condition condition) {
    if (condition instanceof All all) {
      return new Conjunction(compileCheapestFirst(all.parts()));
    }
    if (condition instanceof Any any) {
      return new Disjunction(compileCheapestFirst(any.parts()));
    }
    if (condition instanceof Member member) {
      int ordinal = use(member.column());
      Sieve values = valuesIn(member.values(), ordinal);
      return member.nulls()
          ? new Disjunction(List.of(new NullSieve(ordinal, true), values))
          : values;
    }
    Substring text = (Substring) condition;
    byte[] part = text.part().getBytes(StandardCharsets.UTF_8);
    BytesMatcher found =
        text.atEnd() ? BytesMatcher.endingWith(part) : BytesMatcher.containing(part);
    return matching(use(text.column()), text.negated() ? found.negate() : found);
  }

  private List<Sieve> compileCheapestFirst(List<Condition> parts) {
    return parts.stream().sorted(Comparator.comparing(this::isCostly)).map(this::compile).toList();
  }

  private boolean isCostly(Condition condition) {
    return !(condition instanceof Member member)
        || isBinary(requested.apply(member.column().get(0)).dataType());
  }

  private Sieve valuesIn(ValueSet values, int ordinal) {
    Sieve present = new NullSieve(ordinal, false);
    if (values.edges().isEmpty()) {
      return values.isAll() ? present : (columns, rows, count) -> 0;
    }
    DataType type = requested.apply(ordinal).dataType();
    if (!isBinary(type)) {
      Sieve numbers = NumberSetSieve.of(ordinal, Literals.isFloating(type), values);
      return new Conjunction(List.of(numbers, present));
    }
    return matching(
        ordinal,
        type instanceof DecimalType
            ? BytesMatcher.decimalsIn(values)
            : BytesMatcher.stringsIn(values));
  }

  private int use(List<String> column) {
    int ordinal = requested.fieldIndex(column.get(0));
    ordinals.set(ordinal);
    return ordinal;
  }

  private static Sieve matching(int ordinal, BytesMatcher matcher) {
    return new Conjunction(
        List.of(new NullSieve(ordinal, false), new BinarySieve(ordinal, matcher)));
  }

  private static boolean isBinary(DataType type) {
    return type instanceof StringType
        || type instanceof BinaryType
        || (type instanceof DecimalType decimal && decimal.precision() > LONG_DIGITS);
  }
}
