package io.pqstream.spark.plan.large;

import io.pqstream.spark.plan.scan.ValueReader;
import io.pqstream.spark.plan.scan.ValueSource;
import io.pqstream.spark.shim.Lists;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.task.ScanMetric;
import io.pqstream.spark.types.TypeTrees;
import io.pqstream.spark.write.TaskCopies;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task's part in a fetch: a cursor for each source of each reference in the rows' shapes. */
final class FetchTask {
  /** The key of the metric that counts rows. */
  static final String ROWS = "numOutputRows";

  /**
   * What the driver sends to the tasks.
   *
   * @param twins give the values of the plan's shapes from a row
   * @param readers by the id of a source
   */
  record Factory(
      FetchPlan plan,
      List<Expression> twins,
      Map<Integer, ValueSource.Readers> readers,
      Map<String, SQLMetric> metrics)
      implements Serializable {
    FetchTask start() {
      return new FetchTask(this);
    }
  }

  /** Does something with a reference, and returns what is to stand in its place. */
  @FunctionalInterface
  interface Visitor {
    /** Is told the number of the cursor, and whether the row may have more references for it. */
    @Nullable Object visit(int cursor, Reference reference, boolean isRepeated) throws IOException;
  }

  /** Walks a value of one shape. */
  @FunctionalInterface
  private interface Walk {
    @Nullable Object over(@Nullable Object value, Visitor visitor) throws IOException;
  }

  private final Factory factory;
  private final List<ValueCursor> cursors = new ArrayList<>();
  private final List<ValueReader> opened = new ArrayList<>();
  private final List<Walk> walks = new ArrayList<>();
  private final TaskCopies copies = TaskCopies.ofTask();

  private FetchTask(Factory factory) {
    this.factory = factory;
    for (Shape shape : factory.plan.shapes()) {
      Integer place = factory.plan.written().get(walks.size());
      walks.add(
          walk(
              shape,
              factory.twins.get(walks.size()).dataType(),
              /* isRepeated= */ false,
              place == null ? null : List.of(place)));
    }
    SQLMetric copied = factory.metrics.get(TaskCopies.METRIC);
    if (copied != null) {
      copies.countIn(copied);
    }
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> report());
  }

  /** Returns the cursors. They have the same numbers in every task. */
  List<ValueCursor> cursors() {
    return cursors;
  }

  /** Tells whether values may be left to the writer from now on. */
  boolean hasWriter() {
    return factory.plan.isWriterKnown() || copies.hasWriter();
  }

  /** Tells whether the plan leaves values to the writer, if that is pqstream's. */
  boolean expectsWriter() {
    return !factory.plan.written().isEmpty();
  }

  void requireTaken() {
    if (expectsWriter()) {
      copies.requireTaken();
    }
  }

  SQLMetric rowCount() {
    return Objects.requireNonNull(factory.metrics.get(ROWS));
  }

  /**
   * Returns the columns that are fetched for a row, with what the visitor makes of each reference.
   */
  InternalRow visit(InternalRow row, Visitor visitor) {
    GenericInternalRow columns = new GenericInternalRow(walks.size());
    try {
      for (int i = 0; i < walks.size(); i++) {
        columns.update(i, walks.get(i).over(factory.twins.get(i).eval(row), visitor));
      }
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
    return columns;
  }

  /** Takes the field of the written files that the value is, if nothing else needs it. */
  private Walk walk(
      Shape shape, DataType type, boolean isRepeated, @Nullable List<Integer> written) {
    if (shape instanceof Shape.Deferred deferred) {
      Map<Integer, Integer> bySource = new HashMap<>();
      for (FetchSource source :
          deferred.sources().stream().sorted(Comparator.comparingInt(FetchSource::id)).toList()) {
        bySource.put(source.id(), cursors.size());
        cursors.add(new ValueCursor(deferred, source, () -> open(source), written));
      }
      // An outer join leaves no reference.
      return (value, visitor) -> {
        if (value == null) {
          return deferred.function().eval(new GenericInternalRow(1));
        }
        Reference reference = Reference.of((InternalRow) value);
        return visitor.visit(
            Objects.requireNonNull(bySource.get(reference.source())), reference, isRepeated);
      };
    }
    if (shape instanceof Shape.Fields struct) {
      List<DataType> types = TypeTrees.children(type);
      List<Walk> fields =
          IntStream.range(0, types.size())
              .mapToObj(
                  i ->
                      walk(
                          struct.fields().get(i),
                          types.get(i),
                          isRepeated,
                          written == null ? null : Lists.plus(written, i)))
              .toList();
      return (value, visitor) ->
          value instanceof InternalRow row
              ? new GenericInternalRow(each(row, types.size(), types::get, fields::get, visitor))
              : null;
    }
    if (shape instanceof Shape.Elements array) {
      DataType elementType = ((ArrayType) type).elementType();
      Walk element = walk(array.element(), elementType, /* isRepeated= */ true, null);
      return (value, visitor) ->
          value instanceof ArrayData elements
              ? new GenericArrayData(
                  each(elements, elements.numElements(), i -> elementType, i -> element, visitor))
              : null;
    }
    return (value, visitor) -> value;
  }

  private static @Nullable Object[] each(
      SpecializedGetters parts,
      int count,
      IntFunction<DataType> types,
      IntFunction<Walk> walks,
      Visitor visitor)
      throws IOException {
    @Nullable Object[] results = new Object[count];
    for (int i = 0; i < count; i++) {
      results[i] =
          walks.apply(i).over(parts.isNullAt(i) ? null : parts.get(i, types.apply(i)), visitor);
    }
    return results;
  }

  private ValueReader open(FetchSource source) {
    ValueReader reader = Objects.requireNonNull(factory.readers.get(source.id())).open();
    opened.add(reader);
    return reader;
  }

  void close() {
    try {
      for (ValueCursor cursor : cursors) {
        cursor.close();
      }
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
  }

  private void report() {
    for (ScanMetric metric : ScanMetric.values()) {
      SQLMetric shown = factory.metrics.get(metric.key());
      if (shown != null) {
        long parked =
            metric == ScanMetric.BYTES_SPILLED
                ? cursors.stream().mapToLong(ValueCursor::bytesParked).sum()
                : 0;
        shown.add(
            opened.stream()
                .mapToLong(reader -> reader.measure(metric))
                .reduce(parked, metric::combine));
      }
    }
  }
}
