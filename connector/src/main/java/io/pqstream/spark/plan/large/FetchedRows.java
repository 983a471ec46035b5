package io.pqstream.spark.plan.large;

import io.pqstream.spark.shim.Unchecked;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;

/**
 * Gives each of a task's rows its values, in the order in which the rows come.
 *
 * <p>It looks ahead, so that the cursors can read runs. If that would pass a large page twice, it
 * takes all the remaining rows first, and has their values parked in the files' order.
 */
final class FetchedRows implements Iterator<InternalRow> {
  /** More cursors than this take turns, since each needs a part of the task's budget. */
  static final int MOST_READERS = 4;

  private static final int LOOKAHEAD_BYTES = 4 << 20;

  private final FetchTask task;
  private final List<ValueCursor> cursors;
  private final UnsafeProjection toUnsafe;
  private final SQLMetric rowCount;
  private final JoinedRow joined = new JoinedRow();
  private final ArrayDeque<InternalRow> ahead = new ArrayDeque<>();
  private Iterator<InternalRow> input;
  private boolean isParked;
  private boolean hasStarted;

  /** Takes the schema of the input's columns, followed by those that are fetched. */
  FetchedRows(Iterator<InternalRow> input, FetchTask task, StructType output) {
    this.input = input;
    this.task = task;
    this.cursors = task.cursors();
    this.toUnsafe = UnsafeProjection.create(output);
    this.rowCount = task.rowCount();
  }

  @Override
  public boolean hasNext() {
    task.requireTaken();
    if (ahead.isEmpty()) {
      lookAhead();
    }
    if (ahead.isEmpty()) {
      task.close();
    }
    return !ahead.isEmpty();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    InternalRow row = ahead.remove();
    InternalRow values =
        task.visit(
            row,
            (cursor, reference, isRepeated) ->
                isRepeated
                    ? cursors.get(cursor).copyOf(reference)
                    : cursors.get(cursor).valueOf(reference));
    rowCount.add(1);
    UnsafeRow result = toUnsafe.apply(joined.apply(row, values));
    joined.withRight(row); // Lets go of the values.
    return result;
  }

  private void lookAhead() {
    boolean leavesToWriter = task.hasWriter() && !isParked;
    // The first row goes alone where it will show whose writer the task has.
    long most = !hasStarted && task.expectsWriter() && !leavesToWriter ? 1 : LOOKAHEAD_BYTES;
    hasStarted = true;
    long bytes = 0;
    boolean isFull = false;
    while (!isFull && input.hasNext()) {
      UnsafeRow row = expect(input.next(), leavesToWriter);
      ahead.add(row);
      bytes += row.getSizeInBytes();
      isFull = bytes >= most || (leavesToWriter && cursors.stream().anyMatch(ValueCursor::isFull));
    }
    for (ValueCursor cursor : cursors) {
      cursor.expectMore(isFull);
    }
    if (!ahead.isEmpty()
        && (cursors.size() > MOST_READERS || cursors.stream().anyMatch(ValueCursor::wouldRepeat))) {
      parkAll(ahead.getFirst().numFields());
    }
  }

  private UnsafeRow expect(InternalRow given, boolean leavesToWriter) {
    UnsafeRow row = ((UnsafeRow) given).copy();
    task.visit(
        row,
        (cursor, reference, isRepeated) -> {
          if (leavesToWriter) {
            cursors.get(cursor).expectForWriter(reference);
          } else {
            cursors.get(cursor).expect(reference);
          }
          return null;
        });
    return row;
  }

  private void parkAll(int width) {
    if (!isParked) {
      isParked = true;
      LongStream.Builder places = LongStream.builder();
      input.forEachRemaining(
          row ->
              places.add(
                  ParkedValues.ofTask().park(expect(row, /* leavesToWriter= */ false).getBytes())));
      input =
          places
              .build()
              .<InternalRow>mapToObj(
                  place -> ValueBytes.rowOf(ParkedValues.ofTask().at(place), width))
              .iterator();
      try {
        for (ValueCursor cursor : cursors) {
          cursor.parkExpected();
        }
      } catch (IOException e) {
        throw Unchecked.rethrow(e);
      }
    }
  }
}
