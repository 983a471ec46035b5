package io.pqstream.spark.plan.compute;

import io.pqstream.compute.BytesIds;
import io.pqstream.compute.Logic;
import io.pqstream.compute.Memo;
import io.pqstream.compute.Numbers;
import io.pqstream.compute.RowFunction;
import io.pqstream.compute.Rows;
import io.pqstream.memory.MemoryBudget;
import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.IntVector;
import io.pqstream.read.vector.LongVector;
import io.pqstream.read.vector.Vector;
import io.pqstream.spark.shim.Terms;
import io.pqstream.spark.vector.ConstantView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.util.sketch.BloomFilter;
import org.jspecify.annotations.Nullable;

/**
 * Turns one task's bound expressions into terms. A part with a kernel gets that. Any other is left
 * to Spark's code: once for each value if it depends on one column, and otherwise for each row.
 *
 * <p>A part may be computed for rows on which Spark would not have reached it. So if anything in it
 * fails or is irregular, Spark computes the whole expression for that batch, and has the last word.
 */
final class Compiler {
  private final Frame frame;
  private final Kernels kernels = new Kernels(this);
  private final List<Memo> memos = new ArrayList<>();

  /**
   * The terms that hold for every row, whichever they are asked for. They are computed once a
   * batch.
   */
  private final Map<Expression, Term> dense = new HashMap<>();

  /** How many terms so far hold only for the rows that they are asked for. */
  private int sparse;

  Compiler(Frame frame) {
    this.frame = frame;
  }

  Frame frame() {
    return frame;
  }

  long footprint() {
    long bytes = 0;
    for (Memo memo : memos) {
      bytes += memo.footprint();
    }
    return bytes;
  }

  /**
   * Takes an expression of one of the {@link NumberTypes}. Its term is irregular only for a wide
   * decimal.
   */
  Term whole(Expression expression) {
    return guarded(
        part(expression),
        new SparkCode(expression, frame, NumberTypes.reader(expression.dataType())));
  }

  /** Returns a term of which only the nulls mean anything, for an expression of any type. */
  Term wholePresence(Expression expression) {
    return guarded(presence(expression), new SparkCode(expression, frame, row -> 0));
  }

  private Term guarded(Term term, SparkCode spark) {
    Numbers result = new Numbers();
    return rows -> {
      try {
        return term.evaluate(rows);
      } catch (Exception perhapsNotSparks) {
        spark.applyToEach(rows, frame.size(), result);
        return result;
      }
    };
  }

  /** Returns a term that gives each string or binary its id. */
  Term ids(Expression expression, BytesIds ids) {
    ToLongFunction<InternalRow> toId =
        row -> {
          byte[] bytes =
              expression.dataType() instanceof BinaryType
                  ? row.getBinary(0)
                  : row.getUTF8String(0).getBytes();
          return ids.idOf(bytes, 0, bytes.length);
        };
    SparkCode spark = new SparkCode(expression, frame, toId);
    return Frame.isColumn(expression)
        ? ofBytes(expression, spark, ids::idOf)
        : bySpark(expression, spark);
  }

  /** Tells whether a part that has been compiled holds for every row. */
  boolean isDense(Expression expression) {
    return dense.containsKey(expression.canonicalized());
  }

  Term part(Expression expression) {
    Term known = dense.get(expression.canonicalized());
    if (known != null) {
      return known;
    }
    int sparseBefore = sparse;
    Term term = compile(expression);
    if (sparse > sparseBefore) {
      return term;
    }
    Term once = oncePerBatch(term);
    dense.put(expression.canonicalized(), once);
    return once;
  }

  private Term oncePerBatch(Term term) {
    return new Term() {
      private long batch = -1;
      private Numbers result = new Numbers();

      @Override
      public Numbers evaluate(Rows rows) {
        if (batch != frame.number()) {
          result = term.evaluate(rows);
          batch = frame.number();
        }
        return result;
      }
    };
  }

  private Term compile(Expression expression) {
    SparkCode spark = new SparkCode(expression, frame, NumberTypes.reader(expression.dataType()));
    if (Frame.isColumn(expression)) {
      return load(expression, spark);
    }
    List<Expression> columns = columnsOf(expression);
    if (columns.isEmpty()) {
      return constant(spark);
    }
    BytesFunction function = BytesFunction.of(expression);
    if (function != null) {
      return ofBytes(columns.get(0), spark, function);
    }
    if (expression instanceof BloomFilterMightContain test
        && test.left() instanceof Literal stored
        && stored.value() != null) {
      return among(test.deserialize((byte[]) stored.value()), part(test.right()));
    }
    // All that is done with one string is done once for each of its entries.
    boolean isOfOneString =
        columns.size() == 1
            && !NumberTypes.includes(columns.get(0).dataType())
            && !(expression instanceof IsNull || expression instanceof IsNotNull)
            && !expression.exists(part -> BytesFunction.of(part) != null);
    Term kernel = isOfOneString ? null : kernels.of(expression);
    return kernel != null ? kernel : bySpark(expression, spark);
  }

  /** Returns the distinct columns and fields that an expression reads. */
  static List<Expression> columnsOf(Expression expression) {
    return Frame.isColumn(expression)
        ? List.of(expression)
        : Terms.operands(expression).stream()
            .flatMap(operand -> columnsOf(operand).stream())
            .distinct()
            .toList();
  }

  Term presence(Expression expression) {
    if (NumberTypes.alwaysFits(expression.dataType()) && !Frame.isColumn(expression)) {
      return part(expression);
    }
    SparkCode spark = new SparkCode(expression, frame, row -> 0);
    if (!Frame.isColumn(expression)) {
      return bySpark(expression, spark);
    }
    Numbers result = new Numbers();
    Rows all = new Rows();
    return rows -> {
      Vector stored = frame.stored(expression);
      if (stored != null) {
        return result.loadPresence(stored, frame.size());
      }
      spark.applyToEach(all.all(frame.size()), frame.size(), result);
      return result;
    };
  }

  /** Takes what computes the value for any row of a batch that has one. */
  private Term constant(SparkCode spark) {
    Numbers result = new Numbers();
    return rows -> {
      if (result.size() != frame.size()) {
        long value = spark.apply(0);
        result.fill(spark.wasNull() ? null : value, frame.size());
      }
      return result;
    };
  }

  private Term load(Expression column, SparkCode spark) {
    DataType type = column.dataType();
    Numbers result = new Numbers();
    Rows all = new Rows();
    return rows -> {
      Vector stored = frame.stored(column);
      int size = frame.size();
      if (stored instanceof LongVector longs) {
        return result.load(longs, size);
      } else if (stored instanceof IntVector ints && type instanceof FloatType) {
        return result.loadFloats(ints, size);
      } else if (stored instanceof IntVector ints
          && (NumberTypes.isInt(type) || type instanceof BooleanType)) {
        return result.load(ints, size);
      } else if (stored instanceof BinaryVector decimals) {
        Irregular.unless(result.load(decimals, size));
        return result;
      }
      return eachRow(column, spark, all.all(size), result);
    };
  }

  private Term among(BloomFilter filter, Term keys) {
    sparse++;
    Numbers result = new Numbers();
    return rows -> {
      Logic.test(keys.evaluate(rows), rows, filter::mightContainLong, result);
      return result;
    };
  }

  private Term ofBytes(Expression column, SparkCode spark, BytesFunction function) {
    sparse++;
    var direct =
        new RowFunction() {
          BinaryVector vector = new BinaryVector(new BinaryValues(MemoryBudget.of(0)));
          boolean wasNull;

          @Override
          public long apply(int row) {
            wasNull = vector.isNull(row);
            int value =
                wasNull
                    ? 0
                    : function.apply(vector.array(row), vector.offset(row), vector.length(row));
            return value >= 0 ? value : spark.apply(row);
          }

          @Override
          public boolean wasNull() {
            return wasNull;
          }
        };
    Memo memo = newMemo(direct);
    Numbers result = new Numbers();
    return rows -> {
      if (!(frame.stored(column) instanceof BinaryVector stored)) {
        return eachRow(column, spark, rows, result);
      }
      direct.vector = stored;
      memo.apply(stored, frame.size(), rows, result);
      return result;
    };
  }

  private Term bySpark(Expression expression, SparkCode spark) {
    List<Expression> columns = columnsOf(expression);
    Expression column = columns.size() == 1 ? columns.get(0) : null;
    Term numbers =
        column != null && NumberTypes.alwaysFits(column.dataType()) ? part(column) : null;
    sparse++;
    Memo memo = newMemo(spark);
    Numbers result = new Numbers();
    return rows -> {
      if (numbers != null) {
        memo.apply(numbers.evaluate(rows), rows, result);
      } else if (column != null && frame.stored(column) instanceof BinaryVector stored) {
        memo.apply(stored, frame.size(), rows, result);
      } else {
        eachRow(column, spark, rows, result);
      }
      return result;
    };
  }

  /**
   * Takes the one column that the code reads, if there is one. A partition's has a single value.
   */
  private Numbers eachRow(@Nullable Expression column, SparkCode spark, Rows rows, Numbers result) {
    if (column instanceof BoundReference
        && rows.count() > 0
        && frame.vector(column) instanceof ConstantView) {
      long value = spark.apply(rows.numbers()[0]);
      return result.fill(spark.wasNull() ? null : value, frame.size());
    }
    spark.applyToEach(rows, frame.size(), result);
    return result;
  }

  private Memo newMemo(RowFunction function) {
    Memo memo = new Memo(function);
    memos.add(memo);
    return memo;
  }
}
