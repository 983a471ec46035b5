package io.pqstream.spark.shim;

import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.MapPartitionsRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SQLExecutionRDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Function2;
import scala.Function3;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/**
 * Gives the tasks of a DataFrame's {@code toLocalIterator()} another function. A plan is no place
 * for that, since the DataFrame's other actions share it and its RDD.
 *
 * <p>In Scala and in Python, such a job collects an RDD that is two maps away from the rows. Spark
 * tells nobody what a job is for, so it is known by the methods that made its closures.
 */
public final class IteratorTasks extends ScheduledTasks {
  /**
   * Spark's two maps. They turn any run of rows into pieces that the driver can read: arrays of
   * pickled bytes for Python, and otherwise a {@code ChunkedByteBuffer}.
   */
  public record Encoding(
      boolean isForPython,
      Function3<TaskContext, Object, Iterator<?>, Iterator<?>> first,
      Function3<TaskContext, Object, Iterator<?>, Iterator<?>> second)
      implements Serializable {
    public Iterator<?> piecesOf(Iterator<?> rows, TaskContext task) {
      return second.apply(task, task.partitionId(), first.apply(task, task.partitionId(), rows));
    }
  }

  private final BiFunction<Encoding, RDD<?>, Function2<TaskContext, ?, ?>> collector;

  private IteratorTasks(
      SparkContext context, BiFunction<Encoding, RDD<?>, Function2<TaskContext, ?, ?>> collector) {
    super(context);
    this.collector = collector;
  }

  /**
   * Has {@code collector} make the function from a partition's rows to an array of its pieces. It
   * is also given the RDD that the driver's iterator holds.
   */
  public static void intercept(
      SparkContext context, BiFunction<Encoding, RDD<?>, Function2<TaskContext, ?, ?>> collector) {
    new IteratorTasks(context, collector).install();
  }

  @Override
  public <T> ByteBuffer serialize(T task, ClassTag<T> type) {
    Object ours = task instanceof Tuple2<?, ?> pair ? replace(pair._1(), pair._2()) : null;
    return ours == null
        ? sparks.serialize(task, type)
        : sparks.serialize(ours, ClassTag$.MODULE$.AnyRef());
  }

  private @Nullable Object replace(Object result, Object function) {
    if (!(result instanceof MapPartitionsRDD<?, ?> second
        && second.getStorageLevel().equals(StorageLevel.NONE())
        && parent(second) instanceof MapPartitionsRDD<?, ?> first)) {
      return null;
    }
    RDD<?> rows = parent(first);
    boolean isForPython = rows instanceof SQLExecutionRDD;
    Encoding maps =
        new Encoding(isForPython, PrivateFields.get(first, "f"), PrivateFields.get(second, "f"));
    boolean isKnown =
        isForPython
            ? isFrom("toLocalIteratorAndServe", function)
                && isFrom("javaToPython", maps.first)
                && isFrom("javaToPython", maps.second)
            : isFrom("toLocalIterator", function)
                && isFrom("getByteArrayRdd", maps.first)
                && isFrom("executeToIterator", maps.second);
    return isKnown ? new Tuple2<>(rows, collector.apply(maps, second)) : null;
  }

  private static RDD<?> parent(RDD<?> rdd) {
    return rdd.firstParent(ClassTag$.MODULE$.AnyRef());
  }

  /** Tells whether a closure, or one that it wraps, was written in that method of Spark's. */
  private static boolean isFrom(String method, @Nullable Object closure) {
    if (closure == null
        || !closure.getClass().isSynthetic()
        || !closure.getClass().getName().startsWith("org.apache.spark.")) {
      return false;
    }
    try {
      Method describe = closure.getClass().getDeclaredMethod("writeReplace");
      describe.setAccessible(true);
      return describe.invoke(closure) instanceof SerializedLambda lambda
          && (lambda.getImplMethodName().startsWith("$anonfun$" + method + "$")
              || IntStream.range(0, lambda.getCapturedArgCount())
                  .anyMatch(i -> isFrom(method, lambda.getCapturedArg(i))));
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }
}
