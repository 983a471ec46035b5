package io.pqstream.read.filter;

import io.pqstream.format.Annotation;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.ValueOrder;
import io.pqstream.prune.FloatRank;
import io.pqstream.prune.Value;
import io.pqstream.prune.ValueSet;
import io.pqstream.read.bind.Projection;
import io.pqstream.read.type.TimeRules;
import io.pqstream.spark.filter.Literals;
import java.math.BigInteger;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/**
 * Runs the reader's conversions backwards, from the values that Spark wants to those in the file.
 *
 * <p>Where a conversion keeps the order the answer is exact. Stored values for which it does not,
 * because they wrap around or are rebased, are all kept; and so is everything under a conversion
 * that is not listed here.
 */
final class StoredValues {
  private static final BigInteger NANOS_PER_MICRO = BigInteger.valueOf(1000);

  private StoredValues() {}

  /** Returns the stored values that may be read as one of {@code wanted}. */
  static ValueSet readAs(ValueSet wanted, Projection.Leaf leaf, TimeRules rules) {
    if (wanted.edges().isEmpty()) {
      return wanted;
    }
    SchemaNode node = leaf.node();
    DataType type = leaf.type();
    return switch (ValueOrder.of(node)) {
      case BOOLEAN -> type instanceof BooleanType ? wanted : ValueSet.ALL;
      case FLOATING -> Literals.isFloating(type) ? wanted : ValueSet.ALL;
      case SIGNED, UNSIGNED -> integers(wanted, node, type, rules);
      case BIG_ENDIAN ->
          type instanceof DecimalType decimal ? decimals(wanted, node, decimal) : ValueSet.ALL;
      case BYTES -> strings(wanted, node, type);
      case UNDEFINED -> ValueSet.ALL;
    };
  }

  private static ValueSet integers(
      ValueSet wanted, SchemaNode leaf, DataType type, TimeRules rules) {
    if (type instanceof DecimalType decimal) {
      return decimals(wanted, leaf, decimal);
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return timestamps(wanted, leaf, type instanceof TimestampNTZType, rules);
    }
    if (leaf.annotation() instanceof Annotation.Time time
        && (type instanceof LongType || Literals.isTimeOfDay(type))) {
      return beforeMultiplying(wanted, BigInteger.valueOf(time.unit().toNanos(1)));
    }
    if (type instanceof DoubleType && leaf.type() == PhysicalType.INT32) {
      return wanted.preimage(StoredValues::firstIntegerReaching);
    }
    if (type instanceof DateType) {
      return beforeCasting(beforeRebasingDays(wanted, rules), leaf, Integer.BYTES);
    }
    boolean cast =
        type instanceof ByteType
            || type instanceof ShortType
            || type instanceof IntegerType
            || type instanceof LongType
            || type instanceof YearMonthIntervalType
            || type instanceof DayTimeIntervalType;
    return cast ? beforeCasting(wanted, leaf, type.defaultSize()) : ValueSet.ALL;
  }

  private static ValueSet decimals(ValueSet wanted, SchemaNode leaf, DecimalType type) {
    int scale = leaf.annotation() instanceof Annotation.Decimal stored ? stored.scale() : 0;
    return type.scale() < scale
        ? ValueSet.ALL
        : beforeMultiplying(wanted, BigInteger.TEN.pow(type.scale() - scale));
  }

  private static ValueSet timestamps(
      ValueSet wanted, SchemaNode leaf, boolean local, TimeRules rules) {
    if (leaf.annotation() == Annotation.Simple.DATE && local) {
      return beforeRebasingDays(
          beforeMultiplying(wanted, BigInteger.valueOf(TimeUnit.DAYS.toMicros(1))), rules);
    }
    if (!(leaf.annotation() instanceof Annotation.Timestamp stored)) {
      return ValueSet.ALL;
    }
    if (stored.unit() == TimeUnit.NANOSECONDS) {
      return preimage(wanted, micros -> micros.multiply(NANOS_PER_MICRO));
    }
    long unchanged = local ? Long.MIN_VALUE : rules.firstUnchangedMicros();
    return beforeMultiplying(
        unchanged == Long.MIN_VALUE ? wanted : wanted.union(ValueSet.below(Value.of(unchanged))),
        BigInteger.valueOf(stored.unit().toMicros(1)));
  }

  private static ValueSet strings(ValueSet wanted, SchemaNode leaf, DataType type) {
    if (type instanceof StringType && leaf.annotation() == Annotation.Simple.UUID) {
      return leaf.fixedWidth() == UuidText.BYTES
          ? wanted.preimage(UuidText::firstReaching)
          : ValueSet.ALL;
    }
    return type instanceof StringType || type instanceof BinaryType ? wanted : ValueSet.ALL;
  }

  private static ValueSet beforeRebasingDays(ValueSet wanted, TimeRules rules) {
    int unchanged = rules.firstUnchangedDay();
    return unchanged == Integer.MIN_VALUE
        ? wanted
        : wanted.union(ValueSet.below(Value.of(unchanged)));
  }

  /** Adds the stored values that do not fit a signed integer of {@code bytes}. */
  private static ValueSet beforeCasting(ValueSet wanted, SchemaNode leaf, int bytes) {
    boolean unsigned = ValueOrder.of(leaf) == ValueOrder.UNSIGNED;
    if (leaf.fixedWidth() + (unsigned ? 1 : 0) <= bytes) {
      return wanted;
    }
    long max = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * bytes);
    return wanted.union(ValueSet.between(Value.of(~max), Value.of(max)).complement());
  }

  private static ValueSet beforeMultiplying(ValueSet wanted, BigInteger factor) {
    if (factor.equals(BigInteger.ONE)) {
      return wanted;
    }
    return preimage(
        wanted,
        product -> {
          BigInteger[] division = product.divideAndRemainder(factor);
          return division[1].signum() > 0 ? division[0].add(BigInteger.ONE) : division[0];
        });
  }

  private static ValueSet preimage(ValueSet wanted, UnaryOperator<BigInteger> firstReaching) {
    return wanted.preimage(
        edge -> new Value.Whole(firstReaching.apply(((Value.Whole) edge).number())));
  }

  private static Value firstIntegerReaching(Value rank) {
    long finite = Math.min(((Value.Whole) rank).number().longValue(), FloatRank.INFINITY);
    return Value.of((long) Math.ceil(FloatRank.toDouble(finite)));
  }
}
