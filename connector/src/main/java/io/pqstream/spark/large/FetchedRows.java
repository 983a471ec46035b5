package io.pqstream.spark.large;

import io.pqstream.prune.RowRanges;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.shim.Unchecked;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Joins rows that refer to rows of files with those rows' values, in one task.
 *
 * <p>It looks ahead through a run of ascending references to one file, and reads just those rows.
 * Where the run is too long to hold, it reads the file on from there. Either way it is one pass.
 */
final class FetchedRows implements Iterator<InternalRow> {
  private static final int LOOKAHEAD_BYTES = 4 << 20;

  private record Reference(String path, long row) {
    boolean follows(Reference previous) {
      return path.equals(previous.path) && row >= previous.row;
    }
  }

  private final Iterator<InternalRow> input;
  private final int ordinal;
  private final int referenceWidth;
  private final int width;
  private final ValueReader reader;
  private final SQLMetric rowCount;
  private final UnsafeProjection toUnsafe;
  private final JoinedRow joined = new JoinedRow();
  private final ArrayDeque<InternalRow> ahead = new ArrayDeque<>();

  /** The last reference that was served, if the reader has its file open. */
  private @Nullable Reference last;

  /** The last row of that file which the reader was asked for. */
  private long lastSelected;

  /** The row that the reader is at. */
  private @Nullable InternalRow values;

  /**
   * Takes the input's rows, and the place of the reference in them.
   *
   * @param output the input's columns, and then the {@code width} that are fetched
   */
  FetchedRows(
      Iterator<InternalRow> input,
      int ordinal,
      StructType output,
      int width,
      ValueReader reader,
      SQLMetric rowCount) {
    this.input = input;
    this.ordinal = ordinal;
    this.referenceWidth = ((StructType) output.fields()[ordinal].dataType()).length();
    this.width = width;
    this.reader = reader;
    this.rowCount = rowCount;
    this.toUnsafe = UnsafeProjection.create(output);
  }

  @Override
  public boolean hasNext() {
    boolean more = !ahead.isEmpty() || input.hasNext();
    if (!more) {
      try {
        reader.close();
      } catch (IOException e) {
        throw Unchecked.rethrow(e);
      }
    }
    return more;
  }

  @Override
  public InternalRow next() {
    InternalRow row = ahead.isEmpty() ? input.next() : ahead.remove();
    Reference reference = referenceOf(row);
    try {
      if (reference != null
          && !(last != null && reference.follows(last) && reference.row() <= lastSelected)) {
        row = row.copy();
        RowRanges run = runFrom(reference);
        lastSelected = run.end(run.size() - 1) - 1;
        values = null;
        reader.start(row.getStruct(ordinal, referenceWidth), RowSelection.of(run));
      }
      rowCount.add(1);
      // An outer join leaves no reference.
      return toUnsafe.apply(
          joined.apply(
              row, reference == null ? new GenericInternalRow(width) : valuesOf(reference)));
    } catch (IOException e) {
      throw Unchecked.rethrow(e);
    }
  }

  /** Looks ahead for the rows of the run that begins with {@code first}. */
  private RowRanges runFrom(Reference first) {
    RowRanges rows = RowRanges.of(first.row(), first.row() + 1);
    Reference end = first;
    for (long bytes = 0; input.hasNext(); ) {
      if (bytes > LOOKAHEAD_BYTES) {
        rows.add(end.row(), Long.MAX_VALUE);
        break;
      }
      UnsafeRow row = (UnsafeRow) input.next().copy();
      ahead.add(row);
      bytes += row.getSizeInBytes();
      Reference next = referenceOf(row);
      if (next == null || !next.follows(end)) {
        break;
      }
      rows.add(next.row(), next.row() + 1);
      end = next;
    }
    return rows;
  }

  private InternalRow valuesOf(Reference reference) throws IOException {
    last = reference;
    while (values == null || values.getLong(width) != reference.row()) {
      values = reader.next();
      if (values == null) {
        throw new IOException(
            "%s has changed since the query scanned it: row %d is gone"
                .formatted(reference.path(), reference.row()));
      }
    }
    return values;
  }

  private @Nullable Reference referenceOf(InternalRow row) {
    if (row.isNullAt(ordinal)) {
      return null;
    }
    InternalRow fields = row.getStruct(ordinal, referenceWidth);
    return new Reference(fields.getString(0), fields.getLong(1));
  }
}
