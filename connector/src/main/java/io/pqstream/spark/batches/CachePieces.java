package io.pqstream.spark.batches;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch;
import org.jspecify.annotations.Nullable;

/**
 * Cuts cached batches into small objects, and joins them again.
 *
 * <p>A batch that was cut keeps its statistics, and has an empty buffer for each column that moved
 * out. Its pieces follow it: each has no rows, one buffer, and its column's position in place of
 * statistics. All are of Spark's own class, so Kryo needs no other registration.
 */
final class CachePieces {
  /** Under half of G1's smallest region, so that no piece takes a region to itself. */
  static final int PIECE_BYTES = 256 << 10;

  private CachePieces() {}

  /** Cuts each batch of more than {@code limit} bytes. */
  static Iterator<CachedBatch> cut(Iterator<CachedBatch> batches, long limit) {
    return new Iterator<>() {
      private final Queue<Supplier<CachedBatch>> pieces = new ArrayDeque<>();

      @Override
      public boolean hasNext() {
        return !pieces.isEmpty() || batches.hasNext();
      }

      @Override
      public CachedBatch next() {
        if (!pieces.isEmpty()) {
          return pieces.remove().get();
        }
        DefaultCachedBatch batch = (DefaultCachedBatch) batches.next();
        return Arrays.stream(batch.buffers()).mapToLong(buffer -> buffer.length).sum() <= limit
            ? batch
            : moveOut(batch, pieces);
      }
    };
  }

  private static CachedBatch moveOut(
      DefaultCachedBatch batch, Queue<Supplier<CachedBatch>> pieces) {
    byte[][] kept = batch.buffers().clone();
    int room = PIECE_BYTES;
    for (int i = 0; i < kept.length; i++) {
      byte[] buffer = kept[i];
      if (buffer.length <= room) {
        room -= buffer.length;
        continue;
      }
      kept[i] = new byte[0];
      InternalRow column = new GenericInternalRow(new Object[] {i});
      for (long at = 0; at < buffer.length; at += PIECE_BYTES) {
        int from = (int) at;
        int to = (int) Math.min(at + PIECE_BYTES, buffer.length);
        pieces.add(
            () ->
                new DefaultCachedBatch(
                    0, new byte[][] {Arrays.copyOfRange(buffer, from, to)}, column));
      }
    }
    return new DefaultCachedBatch(batch.numRows(), kept, batch.stats());
  }

  /** Returns whole batches, in which only the {@code wanted} columns are sure to be filled. */
  static Iterator<CachedBatch> join(Iterator<CachedBatch> parts, Set<Integer> wanted) {
    Reader reader = new Reader(parts);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return reader.hasNext();
      }

      @Override
      public CachedBatch next() {
        DefaultCachedBatch batch = (DefaultCachedBatch) reader.next();
        Map<Integer, List<byte[]>> columns = new HashMap<>();
        while (reader.isAtPiece()) {
          DefaultCachedBatch piece = reader.take();
          int column = piece.stats().getInt(0);
          if (wanted.contains(column)) {
            columns.computeIfAbsent(column, unused -> new ArrayList<>()).add(piece.buffers()[0]);
          }
        }
        byte[][] buffers = batch.buffers().clone();
        columns.forEach((column, pieces) -> buffers[column] = concatenate(pieces));
        return new DefaultCachedBatch(batch.numRows(), buffers, batch.stats());
      }
    };
  }

  private static byte[] concatenate(List<byte[]> pieces) {
    ByteBuffer whole = ByteBuffer.allocate(pieces.stream().mapToInt(piece -> piece.length).sum());
    pieces.forEach(whole::put);
    return whole.array();
  }

  /** Shows {@code filter} only the batches, and gives each that it keeps with its pieces. */
  static Iterator<CachedBatch> filter(
      Iterator<CachedBatch> parts, UnaryOperator<Iterator<CachedBatch>> filter) {
    Reader reader = new Reader(parts);
    Iterator<CachedBatch> kept = filter.apply(reader);
    return new Iterator<>() {
      /** Once the filter has looked ahead, the reader's pieces are of the batch that it holds. */
      private boolean inKeptBatch;

      @Override
      public boolean hasNext() {
        inKeptBatch = inKeptBatch && reader.isAtPiece();
        return inKeptBatch || kept.hasNext();
      }

      @Override
      public CachedBatch next() {
        if (inKeptBatch && reader.isAtPiece()) {
          return reader.take();
        }
        inKeptBatch = true;
        return kept.next();
      }
    };
  }

  /** Iterates over the batches, passing over any pieces that were not taken. */
  private static final class Reader implements Iterator<CachedBatch> {
    private final Iterator<CachedBatch> parts;
    private @Nullable CachedBatch ahead;

    Reader(Iterator<CachedBatch> parts) {
      this.parts = parts;
    }

    boolean isAtPiece() {
      if (ahead == null && parts.hasNext()) {
        ahead = parts.next();
      }
      return ahead != null && ahead.numRows() == 0;
    }

    DefaultCachedBatch take() {
      DefaultCachedBatch taken = (DefaultCachedBatch) Objects.requireNonNull(ahead);
      ahead = null;
      return taken;
    }

    @Override
    public boolean hasNext() {
      while (isAtPiece()) {
        ahead = null;
      }
      return ahead != null;
    }

    @Override
    public CachedBatch next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return take();
    }
  }
}
