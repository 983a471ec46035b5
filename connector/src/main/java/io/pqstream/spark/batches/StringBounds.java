package io.pqstream.spark.batches;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.columnar.CachedBatch;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatch;
import org.apache.spark.unsafe.types.UTF8String;

/** Shortens a cached batch's least and greatest strings, of which Spark keeps whole copies. */
final class StringBounds {
  static final int KEPT_CHARACTERS = 1024;

  /** The lower bound, the upper bound and three counts. */
  private static final int STATISTICS_PER_COLUMN = 5;

  /** It is in no valid string, and sorts after every byte that is. */
  private static final byte GREATEST = (byte) 0xFF;

  private StringBounds() {}

  /** Changes the statistics of these columns, which must be strings that compare by their bytes. */
  static CachedBatch shorten(CachedBatch batch, List<Integer> columns) {
    InternalRow statistics = ((DefaultCachedBatch) batch).stats();
    for (int column : columns) {
      int lower = column * STATISTICS_PER_COLUMN;
      if (!statistics.isNullAt(lower)) {
        statistics.update(lower, prefix(statistics.getUTF8String(lower)));
        statistics.update(lower + 1, above(statistics.getUTF8String(lower + 1)));
      }
    }
    return batch;
  }

  /** A character has at most four bytes, so a cut never reads past the end of a broken string. */
  private static UTF8String prefix(UTF8String value) {
    return value.numBytes() <= 4 * KEPT_CHARACTERS ? value : value.substring(0, KEPT_CHARACTERS);
  }

  private static UTF8String above(UTF8String value) {
    UTF8String prefix = prefix(value);
    if (prefix.numBytes() == value.numBytes()) {
      return value;
    }
    UTF8String bound = UTF8String.concat(prefix, UTF8String.fromBytes(new byte[] {GREATEST}));
    return value.startsWith(bound) ? value : bound;
  }
}
