package io.pqstream.spark.write;

import io.pqstream.read.vector.LongVector;
import io.pqstream.spark.vector.VectorView;
import java.io.Serializable;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Takes a scan's columns around the filters and projections between it and the writer. Spark
 * evaluates those on the columns that they use and on a number that names each row. Above them, the
 * number leads back to the rest of the row.
 *
 * <p>Each task deserializes one copy, which both ends share. The operators between them hand on
 * each row before they ask for the next, and a row of any other batch than the last is refused.
 */
public final class Handover implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType schema;
  private final int[] origins;
  private final int[] used;
  private final boolean isBeside;
  private transient @Nullable PassedRow row;
  private transient long batchNumber;

  /**
   * Takes the columns that are written.
   *
   * @param origins for each, its ordinal in the scan, or the complement of that in the rows that
   *     the operators give. Those rows end with the number
   * @param used the scan's columns that the operators get, before the number
   * @param isBeside whether Spark copies each row on its way. It then gets the operators' rows, and
   *     the whole row goes to the writer beside them
   */
  public Handover(StructType schema, int[] origins, int[] used, boolean isBeside) {
    this.schema = schema;
    this.origins = origins.clone();
    this.used = used.clone();
    this.isBeside = isBeside;
  }

  /** Returns the batches for the operators. */
  public Iterator<ColumnarBatch> below(Iterator<ColumnarBatch> scan) {
    LongVector numbers = new LongVector();
    ColumnVector[] columns = new ColumnVector[used.length + 1];
    columns[used.length] = VectorView.of(DataTypes.LongType, numbers);
    ColumnarBatch narrow = new ColumnarBatch(columns);
    return new Iterator<>() {
      private boolean ready;

      @Override
      public boolean hasNext() {
        if (!ready) {
          row().endBatch();
        }
        while (!ready && scan.hasNext()) {
          ColumnarBatch batch = scan.next();
          ready = batch.numRows() > 0;
          if (ready) {
            row().startBatch(batch);
            for (int i = 0; i < used.length; i++) {
              columns[i] = batch.column(used[i]);
            }
            number(numbers, batch.numRows());
            narrow.setNumRows(batch.numRows());
          }
        }
        return ready;
      }

      @Override
      public ColumnarBatch next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        ready = false;
        return narrow;
      }
    };
  }

  /** Returns the rows for the writer, and counts the bytes that it copies. */
  public Iterator<InternalRow> above(Iterator<InternalRow> computed, SQLMetric bytesCopied) {
    TaskCopies copies = TaskCopies.ofTask();
    copies.countIn(bytesCopied);
    PassedRow passed = row();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        copies.requireTaken();
        return computed.hasNext();
      }

      @Override
      public InternalRow next() {
        InternalRow values = computed.next();
        long number = values.getLong(values.numFields() - 1);
        if (number >>> Integer.SIZE != batchNumber) {
          throw new IllegalStateException("A row came to the writer after the scan had left it");
        }
        passed.moveTo((int) number, values);
        if (!isBeside) {
          return passed;
        }
        copies.offer(passed);
        return values;
      }
    };
  }

  private void number(LongVector numbers, int count) {
    long first = ++batchNumber << Integer.SIZE;
    long[] values = numbers.values().length < count ? new long[count] : numbers.values();
    for (int slot = 0; slot < count; slot++) {
      values[slot] = first + slot;
    }
    numbers.show(values);
  }

  private PassedRow row() {
    if (row == null) {
      row = new PassedRow(schema, origins);
    }
    return row;
  }

  /** Returns what a plan shows. */
  @Override
  public String toString() {
    return IntStream.range(0, origins.length)
        .filter(i -> origins[i] >= 0)
        .mapToObj(i -> schema.fields()[i].name())
        .collect(Collectors.joining(", ", "passing [", "]"));
  }
}
