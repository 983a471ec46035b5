package io.pqstream.spark.plan.compute;

import io.pqstream.compute.Numbers;
import io.pqstream.compute.Rows;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.IntVector;
import io.pqstream.read.vector.Vector;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.vector.ComputedVector;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetDateField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LeafExpression;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One projected column of a task's batches. Spark's code computes a column only for the rows that
 * reach its use, and raises only their errors, so this too computes a value when it is asked for.
 */
abstract sealed class Projected {
  private final DataType type;
  private final SparkCode spark;
  final Frame frame;
  private int lastRow;
  private @Nullable Object lastValue;

  private Projected(Expression expression, Frame frame) {
    this.type = expression.dataType();
    this.spark = new SparkCode(expression, frame, row -> 0);
    this.frame = frame;
  }

  /** Takes a bound expression that {@link #isWorthwhile}. */
  static Projected of(Expression expression, Compiler compiler) {
    return isOfDecimals(expression)
        ? new InBulk(expression, compiler)
        : new ByEntry(expression, compiler.frame());
  }

  /**
   * Tells whether Spark would spend much longer on an expression of a scan's columns.
   *
   * @param repeats tells whether a string or binary column has few distinct values
   */
  static boolean isWorthwhile(Expression expression, Predicate<Attribute> repeats) {
    List<Attribute> columns = Terms.references(expression);
    DataType type = expression.dataType();
    if (columns.isEmpty() || expression instanceof Attribute) {
      return false;
    }
    DataType given = columns.get(0).dataType();
    return isOfDecimals(expression)
        || (columns.size() == 1
            && (NumberTypes.includes(type) || NumberTypes.isBytes(type))
            && !(expression instanceof IsNull || expression instanceof IsNotNull)
            && ((given instanceof DateType && expression.exists(Projected::usesCalendar))
                || (NumberTypes.isBytes(given) && repeats.test(columns.get(0)))));
  }

  private static boolean usesCalendar(Expression part) {
    return part instanceof GetDateField
        || part instanceof TruncDate
        || part instanceof TimeZoneAwareExpression;
  }

  /** Spark makes a {@code BigDecimal} at each step of these. */
  private static boolean isOfDecimals(Expression expression) {
    return expression.dataType() instanceof DecimalType
        && expression.exists(Multiply.class::isInstance)
        && !expression.exists(
            part ->
                !NumberTypes.includes(part.dataType())
                    || NumberTypes.isFloating(part.dataType())
                    || !(part instanceof LeafExpression
                        || part instanceof Cast
                        || part instanceof Add
                        || part instanceof Subtract
                        || part instanceof Multiply));
  }

  /** Returns the column for some rows of the frame's batch. */
  final ColumnVector vector(Rows rows) {
    int[] numbers = rows.numbers();
    lastRow = -1;
    start(rows);
    return new ComputedVector(type, rows::count, i -> at(numbers[i]) == null, i -> at(numbers[i]));
  }

  private @Nullable Object at(int row) {
    if (row != lastRow) {
      lastValue = compute(row);
      lastRow = row;
    }
    return lastValue;
  }

  abstract void start(Rows rows);

  abstract @Nullable Object compute(int row);

  final @Nullable Object bySpark(int row) {
    InternalRow result = spark.result(row);
    return result.isNullAt(0) ? null : InternalRow.copyValue(result.get(0, type));
  }

  /** Arithmetic on decimals, whose kernels cost little even for rows that are not asked for. */
  private static final class InBulk extends Projected {
    private final Term term;
    private final int scale;
    private @Nullable Numbers values;

    InBulk(Expression expression, Compiler compiler) {
      super(expression, compiler.frame());
      this.term = compiler.part(expression);
      this.scale = NumberTypes.scale(expression.dataType());
    }

    @Override
    void start(Rows rows) {
      try {
        values = term.evaluate(rows);
      } catch (Exception perhapsNotSparks) {
        values = null;
      }
    }

    @Override
    @Nullable Object compute(int row) {
      if (values == null) {
        return bySpark(row);
      }
      return values.isNull(row) ? null : NumberTypes.decimal(values.values()[row], scale);
    }
  }

  /** A function of one column, remembered for recent days or entries of a dictionary. */
  private static final class ByEntry extends Projected {
    private static final int SLOTS = 1 << 13;
    private static final long MOST_BYTES = 512 << 10;
    private static final Object NULL = new Object();

    private final Expression column;
    private final int[] arguments = new int[SLOTS];
    private final @Nullable Object[] results = new Object[SLOTS];
    private @Nullable Vector stored;
    private @Nullable Object dictionary;
    private long bytes;

    ByEntry(Expression expression, Frame frame) {
      super(expression, frame);
      this.column = Compiler.columnsOf(expression).get(0);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    void start(Rows rows) {
      stored = frame.stored(column);
      if (stored instanceof BinaryVector values && values.dictionary() != dictionary) {
        dictionary = values.dictionary();
        Arrays.fill(results, null);
        bytes = 0;
      }
    }

    @Override
    @Nullable Object compute(int row) {
      int argument;
      if (stored instanceof IntVector days && !days.isNull(row)) {
        argument = days.values()[row];
      } else if (stored instanceof BinaryVector values
          && !values.isNull(row)
          && values.dictionaryId(row) >= 0) {
        argument = values.dictionaryId(row);
      } else {
        return bySpark(row);
      }
      int slot = argument & (SLOTS - 1);
      Object known = results[slot];
      if (known != null && arguments[slot] == argument) {
        return known.equals(NULL) ? null : known;
      }
      Object value = bySpark(row);
      long size =
          value instanceof UTF8String text
              ? text.numBytes()
              : value instanceof byte[] binary ? binary.length : 0;
      if (bytes + size <= MOST_BYTES) {
        bytes += size;
        arguments[slot] = argument;
        results[slot] = Objects.requireNonNullElse(value, NULL);
      }
      return value;
    }
  }
}
