package io.pqstream.spark.shim;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;

/** Rewrites Catalyst's trees from Java, through what all versions of Spark and Scala share. */
public final class Plans {
  private Plans() {}

  /** Replaces each node, from the top down and in subqueries too. */
  public static LogicalPlan rewrite(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
    // Looking for subqueries visits every expression.
    return plan.containsPattern(TreePattern.PLAN_EXPRESSION())
        ? plan.transformDownWithSubqueries(total(change))
        : plan.transformDown(total(change));
  }

  /** Replaces the plans of the subqueries that a plan's nodes have, but not those within them. */
  public static LogicalPlan rewriteSubqueries(
      LogicalPlan plan, Function<SubqueryExpression, LogicalPlan> change) {
    UnaryOperator<Expression> replace =
        part ->
            part instanceof SubqueryExpression query
                ? query.withNewPlan(change.apply(query))
                : part;
    return plan.containsPattern(TreePattern.PLAN_EXPRESSION())
        ? plan.transformUp(total(node -> node.transformExpressionsUp(total(replace))))
        : plan;
  }

  /** Tells whether a test holds for any node, in subqueries too. */
  public static boolean anywhere(LogicalPlan plan, Predicate<LogicalPlan> test) {
    return plan.exists(
        node ->
            test.test(node)
                || (node.containsPattern(TreePattern.PLAN_EXPRESSION())
                    && Nodes.subqueries(node).stream()
                        .anyMatch(query -> anywhere(query.plan(), test))));
  }

  /** Returns a function in the form that Catalyst's {@code transform} methods take. */
  public static <T> PartialFunction<T, T> total(UnaryOperator<T> change) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      @SuppressWarnings("unchecked")
      public <A extends T, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
        return (B) change.apply(node);
      }
    };
  }

  /** Copies a node with other leading fields. Later versions of Spark add theirs at the end. */
  public static <T extends TreeNode<T>> T withFirstFields(T node, Object... first) {
    Object[] fields = fields(node);
    System.arraycopy(first, 0, fields, 0, first.length);
    return node.makeCopy(fields);
  }

  /** Returns the fields of a case class, which a caller may change and construct a copy from. */
  public static Object[] fields(scala.Product value) {
    Object[] fields = new Object[value.productArity()];
    Arrays.setAll(fields, value::productElement);
    return fields;
  }

  /** Returns a relation with other columns, another format or other options. */
  public static HadoopFsRelation copy(
      HadoopFsRelation files,
      StructType dataSchema,
      FileFormat format,
      scala.collection.immutable.Map<String, String> options) {
    return files.copy(
        files.location(),
        files.partitionSchema(),
        dataSchema,
        files.bucketSpec(),
        format,
        options,
        files.sparkSession());
  }

  /** Returns a relation with another format, which takes its settings from another session. */
  public static HadoopFsRelation copy(
      HadoopFsRelation files, FileFormat format, SparkSession spark) {
    return files.copy(
        files.location(),
        files.partitionSchema(),
        files.dataSchema(),
        files.bucketSpec(),
        format,
        files.options(),
        spark);
  }
}
