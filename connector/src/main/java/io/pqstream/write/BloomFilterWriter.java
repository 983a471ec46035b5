package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.format.LittleEndian;
import io.pqstream.format.SplitBlockBloomFilter;
import io.pqstream.memory.ChunkedBuffer;
import java.io.Closeable;
import java.io.IOException;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.XxHash;

/**
 * Writes the Bloom filter of each chunk of a column. It keeps hashes, which can spill, and makes
 * the filter only when the chunk ends. So a task holds one filter at a time, and each is no larger
 * than its values need.
 */
final class BloomFilterWriter implements Closeable {
  private final ColumnOptions.BloomFilter options;
  private final WriteContext context;
  private final ChunkedBuffer hashes;

  BloomFilterWriter(ColumnOptions.BloomFilter options, WriteContext context, ChunkedBuffer hashes) {
    this.options = options;
    this.context = context;
    this.hashes = hashes;
  }

  /** Adds the values from a position on. */
  void add(PlainValues values, int from) throws IOException {
    byte[] batch = context.transferArray();
    int filled = 0;
    for (int position = from; position < values.bytes().size(); ) {
      if (filled + Long.BYTES > batch.length) {
        hashes.write(batch, 0, filled);
        filled = 0;
      }
      int start = values.start(position);
      int length = values.length(position);
      LittleEndian.putLong(
          batch, filled, SplitBlockBloomFilter.hash(values.bytes().array(), start, length));
      filled += Long.BYTES;
      position = start + length;
    }
    hashes.write(batch, 0, filled);
  }

  long pendingValues() {
    return hashes.size() / Long.BYTES;
  }

  /** Writes the filter of the values added so far, and notes in {@code chunk} where it is. */
  void writeTo(FileOutput out, ColumnMetaData chunk) throws IOException {
    long distinct = options.distinctValues() > 0 ? options.distinctValues() : pendingValues();
    int most =
        Integer.highestOneBit(Math.max(options.maxBytes(), SplitBlockBloomFilter.BLOCK_BYTES));
    int size =
        Math.min(most, SplitBlockBloomFilter.optimalBytes(distinct, options.falsePositiveRate()));
    byte[] bits = context.fixedMemory().allocate(size);
    try {
      insertPending(new SplitBlockBloomFilter(bits));
      long start = out.position();
      ThriftOutput.write(header(size)::write, out);
      out.write(bits);
      chunk.setBloom_filter_offset(start).setBloom_filter_length((int) (out.position() - start));
    } finally {
      context.fixedMemory().free(bits);
    }
  }

  @Override
  public void close() throws IOException {
    hashes.close();
  }

  private void insertPending(SplitBlockBloomFilter filter) throws IOException {
    byte[] batch = context.transferArray();
    while (hashes.size() > 0) {
      int count = (int) Math.min(pendingValues(), batch.length / Long.BYTES);
      hashes.read(batch, 0, count * Long.BYTES);
      for (int i = 0; i < count; i++) {
        filter.insert(LittleEndian.getLong(batch, i * Long.BYTES));
      }
    }
  }

  private static BloomFilterHeader header(int size) {
    return new BloomFilterHeader(
        size,
        BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
        BloomFilterHash.XXHASH(new XxHash()),
        BloomFilterCompression.UNCOMPRESSED(new Uncompressed()));
  }
}
