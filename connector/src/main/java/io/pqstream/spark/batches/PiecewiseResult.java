package io.pqstream.spark.batches;

import io.pqstream.spark.shim.IteratorTasks.Encoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.runtime.AbstractFunction2;

/**
 * What a task of {@code toLocalIterator()} does with its rows. It has Spark encode them in runs of
 * bounded bytes, returns the first few pieces, and sends the others to a {@link Spool}. As in
 * Spark, the caller sees no row of a partition before one task has computed them all.
 */
final class PiecewiseResult extends AbstractFunction2<TaskContext, Iterator<?>, Object[]>
    implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Encoding encoding;
  private final Spool spool;

  PiecewiseResult(Encoding encoding, Spool spool) {
    this.encoding = encoding;
    this.spool = spool;
  }

  @Override
  public Object[] apply(TaskContext task, Iterator<?> rows) {
    try {
      Pieces pieces = new Pieces();
      while (rows.hasNext()) {
        Iterator<?> encoded = encoding.piecesOf(new Run(rows), task);
        while (encoded.hasNext()) {
          pieces.add(encoded.next());
        }
      }
      return pieces.result();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Pieces {
    private final List<Object> returned = new ArrayList<>();
    private final List<SpooledPiece> spooled = new ArrayList<>();
    private long bytes;

    void add(Object piece) throws IOException {
      int length =
          piece instanceof byte[] pickled
              ? pickled.length
              : Math.toIntExact(((ChunkedByteBuffer) piece).size());
      bytes += length;
      if (bytes <= Transport.BATCH_BYTES) {
        returned.add(piece);
        return;
      }
      try (InputStream in =
          piece instanceof byte[] pickled
              ? new ByteArrayInputStream(pickled)
              : ((ChunkedByteBuffer) piece).toInputStream(false)) {
        spooled.add(new SpooledPiece(spool, in, length));
      }
    }

    Object[] result() throws IOException {
      if (!spooled.isEmpty()) {
        spooled.get(spooled.size() - 1).markLast();
      }
      for (SpooledPiece piece : spooled) {
        returned.add(piece.standIn(encoding.isForPython()));
      }
      return returned.toArray(encoding.isForPython() ? new Object[0] : new ChunkedByteBuffer[0]);
    }
  }

  /** The next rows, as far as the one with which they fill a batch. */
  private static final class Run extends AbstractIterator<Object> {
    private final Iterator<?> rows;
    private long bytes;

    Run(Iterator<?> rows) {
      this.rows = rows;
    }

    @Override
    public boolean hasNext() {
      return bytes < Transport.BATCH_BYTES && rows.hasNext();
    }

    @Override
    public Object next() {
      Object row = rows.next();
      bytes += row instanceof UnsafeRow sized ? sized.getSizeInBytes() : 0;
      return row;
    }
  }
}
