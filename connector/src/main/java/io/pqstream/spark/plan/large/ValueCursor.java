package io.pqstream.spark.plan.large;

import io.pqstream.prune.RowRanges;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.plan.scan.ValueReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Gives one task the values of one source, in the order in which it has said that it will ask.
 *
 * <p>It reads a run of ascending references to one file in one pass, and only their rows. A value
 * may also be parked beforehand, so that references in any order cost one pass.
 */
final class ValueCursor {
  private static final long NULL = -1;

  private final Shape.Deferred shape;
  private final FetchSource source;
  private final Supplier<ValueReader> readers;
  private final ValueBytes bytes;
  private final @Nullable WriterCursor toWriter;
  private final GenericInternalRow argument = new GenericInternalRow(1);
  private final Map<Reference, Long> parked = new HashMap<>();
  private final ArrayDeque<Reference> expected = new ArrayDeque<>();

  /** The last row that was expected of each file. */
  private final Map<String, Long> reached = new HashMap<>();

  private boolean turnsBack;
  private boolean expectsMore;
  private long bytesParked;
  private @Nullable ValueReader reader;

  /**
   * The reference that the reader is at, the row that it gave for it, and its last selected row.
   */
  private @Nullable Reference last;

  private @Nullable InternalRow row;
  private long lastSelected;

  /** Takes the field of the written files that the values are, if nothing else needs them. */
  ValueCursor(
      Shape.Deferred shape,
      FetchSource source,
      Supplier<ValueReader> readers,
      @Nullable List<Integer> written) {
    this.shape = shape;
    this.source = source;
    this.readers = readers;
    this.bytes = new ValueBytes(shape.function().dataType());
    this.toWriter =
        written != null && shape.isBytes() && isSeekable()
            ? new WriterCursor(written, shape.type(), this::reader)
            : null;
  }

  private ValueReader reader() {
    if (reader == null) {
      reader = readers.get();
    }
    return reader;
  }

  /** Like {@link #expect}, for a value that may be left to the writer. */
  void expectForWriter(Reference reference) throws IOException {
    if (toWriter == null || !toWriter.expect(reference)) {
      expect(reference);
    }
  }

  /** Tells whether no more should be expected for now. */
  boolean isFull() {
    return toWriter != null && toWriter.isFull();
  }

  boolean isSeekable() {
    return source.sizes().isSeekable();
  }

  /** Notes that {@link #valueOf} will be asked for this, after all that are expected so far. */
  void expect(Reference reference) {
    if (!parked.containsKey(reference)) {
      Reference previous = expected.isEmpty() ? last : expected.getLast();
      Long before = reached.put(reference.path(), reference.row());
      turnsBack |= before != null && (previous == null || !reference.follows(previous));
      expected.add(reference);
    }
  }

  /** Says whether references may follow those that are expected. */
  void expectMore(boolean more) {
    expectsMore = more;
  }

  /** Tells whether reading in the expected order would pass a large page again. */
  boolean wouldRepeat() {
    return turnsBack && !isSeekable() && !expected.isEmpty();
  }

  /** Reads and parks all that is expected, in the files' order. */
  void parkExpected() throws IOException {
    List<Reference> sorted = expected.stream().distinct().sorted().toList();
    expected.clear();
    expected.addAll(sorted);
    expectsMore = false;
    for (Reference reference : sorted) {
      park(reference, bytesOf(reference));
    }
    close();
  }

  void park(Reference reference, byte @Nullable [] value) {
    bytesParked += value == null ? 0 : value.length;
    parked.put(reference, value == null ? NULL : ParkedValues.ofTask().park(value));
  }

  long bytesParked() {
    return bytesParked;
  }

  /** Returns the next value in a form that {@link #park} takes. */
  byte @Nullable [] bytesOf(Reference reference) throws IOException {
    Object value = valueOf(reference);
    return value == null ? null : bytes.encode(value);
  }

  /** Like {@link #valueOf}, with a result that stays valid. */
  @Nullable Object copyOf(Reference reference) throws IOException {
    if (parked.containsKey(reference)) {
      return valueOf(reference);
    }
    byte[] value = bytesOf(reference);
    return value == null ? null : bytes.decode(value);
  }

  /** Returns what the shape's function makes of a value. It is valid until the next call. */
  @Nullable Object valueOf(Reference reference) throws IOException {
    Object placeholder = toWriter == null ? null : toWriter.offer(reference);
    if (placeholder != null) {
      return placeholder;
    }
    Long place = parked.get(reference);
    if (place != null) {
      return place == NULL ? null : bytes.decode(ParkedValues.ofTask().at(place));
    }
    InternalRow holder = rowOf(reference);
    for (int depth = 0; depth < source.depth() && !holder.isNullAt(0); depth++) {
      holder = holder.getStruct(0, 1);
    }
    argument.update(0, holder.isNullAt(0) ? null : holder.get(0, shape.type()));
    Object result = shape.function().eval(argument);
    argument.setNullAt(0);
    return result;
  }

  private InternalRow rowOf(Reference reference) throws IOException {
    if (last == null || !reference.follows(last) || reference.row() > lastSelected) {
      RowRanges run = nextRun();
      lastSelected = run.end(run.size() - 1) - 1;
      row = null;
      reader()
          .start(reference.path(), reference.length(), reference.micros(), RowSelection.of(run));
    }
    last = expected.remove();
    while (row == null || row.getLong(1) != reference.row()) {
      row = reader().next();
      if (row == null) {
        throw new IOException(
            "%s has changed since the query scanned it: row %d is gone"
                .formatted(reference.path(), reference.row()));
      }
    }
    return row;
  }

  /** A run that may go on takes the rest of its file, if starting again would pass a large page. */
  private RowRanges nextRun() {
    RowRanges rows = new RowRanges();
    Reference end = expected.getFirst();
    for (Reference next : expected) {
      if (!next.follows(end)) {
        return rows;
      }
      rows.add(next.row(), next.row() + 1);
      end = next;
    }
    if (expectsMore && !isSeekable()) {
      rows.add(end.row(), Long.MAX_VALUE);
    }
    return rows;
  }

  /** Gives back the reader's memory. A later read opens another. */
  void close() throws IOException {
    ValueReader open = reader;
    reader = null;
    last = null;
    row = null;
    if (open != null) {
      open.close();
    }
  }
}
