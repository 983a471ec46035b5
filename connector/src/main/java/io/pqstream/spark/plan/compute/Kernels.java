package io.pqstream.spark.plan.compute;

import io.pqstream.compute.Arithmetic;
import io.pqstream.compute.Arithmetic.Operator;
import io.pqstream.compute.Logic;
import io.pqstream.compute.Numbers;
import io.pqstream.compute.Rows;
import io.pqstream.spark.shim.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.DateDiff;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/** The expressions that have kernels, for one task. Each works on every row of a batch. */
final class Kernels {
  private static final int MOST_DIGITS = 18;

  private final Compiler compiler;

  Kernels(Compiler compiler) {
    this.compiler = compiler;
  }

  /** Returns null for an expression that has none. Its operands may be of any kind. */
  @Nullable Term of(Expression expression) {
    if (expression instanceof IsNull || expression instanceof IsNotNull) {
      Term isNull = unary(compiler.presence(Terms.operands(expression).get(0)), Logic::isNull);
      return expression instanceof IsNull ? isNull : not(isNull);
    }
    List<Expression> operands = Terms.operands(expression);
    if (!operands.stream().allMatch(operand -> NumberTypes.includes(operand.dataType()))) {
      return null;
    }
    if (expression instanceof BinaryComparison comparison) {
      return comparison(comparison);
    } else if (expression instanceof BinaryArithmetic arithmetic) {
      return arithmetic(arithmetic);
    } else if (expression instanceof Cast cast) {
      return cast(cast.child(), cast.dataType());
    } else if (expression instanceof UnscaledValue
        || expression instanceof UnixDate
        || expression instanceof KnownNotNull) {
      return compiler.part(operands.get(0));
    } else if (expression instanceof DateDiff days) {
      return integers(
          Operator.SUBTRACT,
          compiler.part(days.left()),
          compiler.part(days.right()),
          NumberTypes.limit(days.dataType()));
    } else if (expression instanceof Not) {
      return not(compiler.part(operands.get(0)));
    } else if (expression instanceof And both) {
      return and(compiler.part(both.left()), compiler.part(both.right()), both.right());
    } else if (expression instanceof Or either) {
      return not(
          and(
              not(compiler.part(either.left())),
              not(compiler.part(either.right())),
              either.right()));
    } else if (expression instanceof If || expression instanceof CaseWhen) {
      return cases(operands, expression.dataType());
    } else if (expression instanceof Coalesce) {
      List<Expression> branches = new ArrayList<>();
      operands
          .subList(0, operands.size() - 1)
          .forEach(each -> branches.addAll(List.of(new IsNotNull(each), each)));
      branches.add(operands.get(operands.size() - 1));
      return cases(branches, expression.dataType());
    }
    return null;
  }

  private @Nullable Term comparison(BinaryComparison comparison) {
    if (NumberTypes.scale(comparison.left().dataType())
        != NumberTypes.scale(comparison.right().dataType())) {
      return null;
    }
    boolean isSwapped = comparison instanceof GreaterThan || comparison instanceof LessThanOrEqual;
    boolean isNegated =
        comparison instanceof GreaterThanOrEqual || comparison instanceof LessThanOrEqual;
    Term left = ranked(isSwapped ? comparison.right() : comparison.left());
    Term right = ranked(isSwapped ? comparison.left() : comparison.right());
    Numbers result = new Numbers();
    if (comparison instanceof EqualTo) {
      return rows -> {
        Logic.equal(left.evaluate(rows), right.evaluate(rows), result);
        return result;
      };
    }
    if (!(isSwapped || isNegated || comparison instanceof LessThan)) {
      return null;
    }
    return rows -> {
      Logic.less(left.evaluate(rows), right.evaluate(rows), isNegated, result);
      return result;
    };
  }

  private Term ranked(Expression value) {
    return NumberTypes.isFloating(value.dataType())
        ? unary(compiler.part(value), Logic::rank)
        : compiler.part(value);
  }

  private @Nullable Term arithmetic(BinaryArithmetic expression) {
    if ((expression instanceof Remainder || expression instanceof Pmod)
        && expression.dataType() instanceof IntegralType
        && expression.right() instanceof Literal literal
        && literal.value() instanceof Number number
        && number.longValue() > 0
        && 2.0 * number.longValue() < NumberTypes.limit(expression.dataType())) {
      // With a larger divisor, Spark's pmod could overflow.
      return unary(
          compiler.part(expression.left()),
          (numbers, result) ->
              Arithmetic.remainder(
                  numbers, number.longValue(), expression instanceof Pmod, result));
    }
    Operator operator =
        expression instanceof Add
            ? Operator.ADD
            : expression instanceof Subtract
                ? Operator.SUBTRACT
                : expression instanceof Multiply
                    ? Operator.MULTIPLY
                    : expression instanceof Divide ? Operator.DIVIDE : null;
    DataType type = expression.dataType();
    if (operator != null && type instanceof DoubleType) {
      Term left = compiler.part(expression.left());
      Term right = compiler.part(expression.right());
      Numbers result = new Numbers();
      return rows -> {
        Irregular.unless(
            Arithmetic.onDoubles(operator, left.evaluate(rows), right.evaluate(rows), result));
        return result;
      };
    }
    int leftScale = NumberTypes.scale(expression.left().dataType());
    int rightScale = NumberTypes.scale(expression.right().dataType());
    int exactScale =
        operator == Operator.MULTIPLY ? leftScale + rightScale : Math.max(leftScale, rightScale);
    int added = NumberTypes.scale(type) - exactScale;
    if (operator == null
        || operator == Operator.DIVIDE
        || NumberTypes.scale(type) < 0
        || Math.abs(added) > MOST_DIGITS
        || Math.abs(leftScale - rightScale) > MOST_DIGITS) {
      return null;
    }
    Term left = compiler.part(expression.left());
    Term right = compiler.part(expression.right());
    if (operator != Operator.MULTIPLY) {
      left =
          leftScale == exactScale
              ? left
              : rescaled(left, exactScale - leftScale, Arithmetic.LARGEST);
      right =
          rightScale == exactScale
              ? right
              : rescaled(right, exactScale - rightScale, Arithmetic.LARGEST);
    }
    return added == 0
        ? integers(operator, left, right, NumberTypes.limit(type))
        : rescaled(
            integers(operator, left, right, Arithmetic.LARGEST), added, NumberTypes.limit(type));
  }

  private static Term integers(Operator operator, Term left, Term right, double limit) {
    Numbers result = new Numbers();
    return rows -> {
      Irregular.unless(
          Arithmetic.onIntegers(
              operator, left.evaluate(rows), right.evaluate(rows), limit, result));
      return result;
    };
  }

  private static Term rescaled(Term source, int digits, double limit) {
    return rescaled(source, digits, /* rounds= */ true, limit);
  }

  private static Term rescaled(Term source, int digits, boolean rounds, double limit) {
    return unary(
        source,
        (numbers, result) ->
            Irregular.unless(Arithmetic.rescale(numbers, digits, rounds, limit, result)));
  }

  /** Spark cuts off the fraction for an integer, and rounds it only for a decimal. */
  private @Nullable Term cast(Expression value, DataType type) {
    DataType from = value.dataType();
    int scale = NumberTypes.scale(from);
    if (type instanceof DoubleType && NumberTypes.isFloating(from)) {
      return compiler.part(value);
    } else if (type instanceof DoubleType && scale >= 0 && scale <= MOST_DIGITS) {
      return unary(
          compiler.part(value),
          (numbers, result) -> Irregular.unless(Arithmetic.toDoubles(numbers, scale, result)));
    } else if (from instanceof IntegralType
        && type instanceof IntegralType
        && from.defaultSize() <= type.defaultSize()) {
      return compiler.part(value);
    }
    int added = NumberTypes.scale(type) - scale;
    return scale >= 0 && NumberTypes.scale(type) >= 0 && Math.abs(added) <= MOST_DIGITS
        ? rescaled(
            compiler.part(value), added, type instanceof DecimalType, NumberTypes.limit(type))
        : null;
  }

  private static Term not(Term condition) {
    return unary(condition, Logic::not);
  }

  /**
   * Takes the expression of the right side, to tell whether to spare it the rows that are settled.
   */
  private Term and(Term left, Term right, Expression ofRight) {
    boolean spares = !compiler.isDense(ofRight);
    Numbers isFalse = new Numbers();
    Rows open = new Rows();
    Numbers result = new Numbers();
    return rows -> {
      Numbers first = left.evaluate(rows);
      if (spares) {
        Logic.not(first, isFalse);
      }
      Logic.and(first, right.evaluate(spares ? open.whereNot(isFalse, rows) : rows), result);
      return result;
    };
  }

  /** Takes conditions and their values in turn, and then perhaps the value for all other rows. */
  private Term cases(List<Expression> branches, DataType type) {
    if (branches.size() < 2) {
      return compiler.part(branches.isEmpty() ? new Literal(null, type) : branches.get(0));
    }
    Term condition = compiler.part(branches.get(0));
    Term first = compiler.part(branches.get(1));
    Term rest = cases(branches.subList(2, branches.size()), type);
    boolean spares = !branches.stream().skip(1).allMatch(compiler::isDense);
    Rows chosen = new Rows();
    Rows others = new Rows();
    Numbers result = new Numbers();
    return rows -> {
      Numbers test = condition.evaluate(rows);
      Logic.choose(
          test,
          first.evaluate(spares ? chosen.where(test, rows) : rows),
          rest.evaluate(spares ? others.whereNot(test, rows) : rows),
          result);
      return result;
    };
  }

  private static Term unary(Term operand, BiConsumer<Numbers, Numbers> kernel) {
    Numbers result = new Numbers();
    return rows -> {
      kernel.accept(operand.evaluate(rows), result);
      return result;
    };
  }
}
