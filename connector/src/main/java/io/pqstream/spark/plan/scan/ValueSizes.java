package io.pqstream.spark.plan.scan;

import io.pqstream.chunk.DecodedSize;
import java.io.Serializable;

/**
 * What some footers show of one field. Only {@link #mayExceed} is more than an estimate.
 *
 * @param decoded the bytes of its values in {@code rows} rows
 * @param stored the bytes that those rows take in their files, with all their columns
 * @param seekBytes the bytes passed if each of those rows is fetched on its own
 * @param largestPage about the most bytes passed to reach one value
 * @param limit no value of any of its leaves is larger
 * @param repeats whether all its pages refer to dictionaries, of values that repeat
 */
public record ValueSizes(
    long rows,
    long decoded,
    long stored,
    double seekBytes,
    long largestPage,
    long limit,
    boolean repeats)
    implements Serializable {
  /** Fetching values one by one may pass this many times their bytes, and still beat a shuffle. */
  private static final int SEEK_FACTOR = 8;

  /** Returns the sizes of two fields of one table together. */
  ValueSizes plus(ValueSizes other) {
    return new ValueSizes(
        rows,
        decoded + other.decoded,
        stored,
        seekBytes + other.seekBytes,
        Math.max(largestPage, other.largestPage),
        Math.max(limit, other.limit),
        repeats && other.repeats);
  }

  public long bytesPerRow() {
    return decoded / Math.max(1, rows);
  }

  public long storedBytesPerRow() {
    return Math.max(1, stored / Math.max(1, rows));
  }

  public boolean isLarge() {
    return bytesPerRow() >= DecodedSize.LARGE_ROW;
  }

  /** Tells whether the pages are so small that any task may fetch any value. */
  public boolean isSeekable() {
    return seekBytes <= (double) SEEK_FACTOR * decoded;
  }

  /** Is false only if every footer was read, and none has room for such a value. */
  public boolean mayExceed(long bytes) {
    return limit > bytes;
  }
}
