package io.pqstream.spark.shim;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractFunction1;

/**
 * Maps the partitions of an RDD. {@code JavaRDD} wraps a function in a closure of Scala's, for
 * which the driver parses a large class file on every call, which shows in the time of a short
 * query.
 */
public final class Partitions {
  private Partitions() {}

  public static <A, B> RDD<B> map(RDD<A> input, FlatMapFunction<Iterator<A>, B> function) {
    return input.mapPartitions(
        new OnIterators<>(function),
        /* preservesPartitioning= */ false,
        ClassTag$.MODULE$.apply(Object.class));
  }

  private static final class OnIterators<A, B>
      extends AbstractFunction1<scala.collection.Iterator<A>, scala.collection.Iterator<B>>
      implements Serializable {
    private static final long serialVersionUID = 1L;

    private final FlatMapFunction<Iterator<A>, B> function;

    OnIterators(FlatMapFunction<Iterator<A>, B> function) {
      this.function = function;
    }

    @Override
    public scala.collection.Iterator<B> apply(scala.collection.Iterator<A> input) {
      try {
        return JavaConverters.asScalaIterator(function.call(JavaConverters.asJavaIterator(input)));
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
    }
  }
}
