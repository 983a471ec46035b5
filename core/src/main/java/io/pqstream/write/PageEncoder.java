package io.pqstream.write;

import io.pqstream.encoding.ByteBuilder;
import io.pqstream.encoding.DeltaEncoder;
import io.pqstream.encoding.DictionaryEncoder;
import io.pqstream.encoding.HybridEncoder;
import io.pqstream.encoding.PlainValues;
import io.pqstream.format.Encoding;
import io.pqstream.format.LittleEndian;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.write.PageSummary;
import io.pqstream.memory.Account;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the levels and values of pages. All columns of a task share one, so what it returns is
 * valid until {@link #reset}.
 */
final class PageEncoder {
  private static final int[] NO_INTS = {};

  /** The values of a page in one encoding. */
  record Values(Encoding encoding, ByteBuilder bytes) {}

  /** The repetition levels of a page, and then its definition levels. */
  record Levels(ByteBuilder bytes, int repetitionLength) {}

  private final Account account;
  private final DeltaEncoder deltas = new DeltaEncoder();
  private final ByteBuilder levels;
  private final ByteBuilder encoded;
  private int[] ints = NO_INTS;

  PageEncoder(Account account) {
    this.account = account;
    this.levels = new ByteBuilder(account);
    this.encoded = new ByteBuilder(account);
  }

  /** Encodes a page's levels, and puts their histograms in its summary. */
  Levels encodeLevels(OpenPage page, boolean version2, PageSummary summary) {
    if (page.repetitions().exist()) {
      summary.repetitionHistogram = append(page.repetitions(), page.entries(), !version2);
    }
    int repetitionLength = levels.size();
    if (page.definitions().exist()) {
      summary.definitionHistogram = append(page.definitions(), page.entries(), !version2);
    }
    return new Levels(levels, repetitionLength);
  }

  /** Encodes values as ids, or returns null if the dictionary has no room for them. */
  @Nullable Values encodeIds(OpenPage page, DictionaryEncoder dictionary, boolean version2) {
    int count = page.entries() - page.nulls();
    int[] ids = ints(count);
    if (!dictionary.encode(page.distinctValues(), ids)) {
      return null;
    }
    page.translate(ids);
    int bitWidth = HybridEncoder.bitWidth(Math.max(1, dictionary.entries().count() - 1));
    encoded.truncate(0);
    encoded.write(bitWidth);
    HybridEncoder.encode(ids, count, bitWidth, encoded);
    return new Values(version2 ? Encoding.RLE_DICTIONARY : Encoding.PLAIN_DICTIONARY, encoded);
  }

  /** Encodes values without a dictionary. Where that is PLAIN, the result is their own bytes. */
  Values encodeValues(
      PlainValues values, PhysicalType type, WriteOptions file, boolean deltasAllowed) {
    boolean version2 = file.version2();
    encoded.truncate(0);
    if (type == PhysicalType.BOOLEAN) {
      return encodeBooleans(values, version2);
    }
    Values plain = new Values(Encoding.PLAIN, values.bytes());
    Encoding delta;
    if (version2 && deltasAllowed && (type == PhysicalType.INT32 || type == PhysicalType.INT64)) {
      deltas.encodeNumbers(values, encoded);
      delta = Encoding.DELTA_BINARY_PACKED;
    } else if (version2
        && deltasAllowed
        && (type == PhysicalType.BYTE_ARRAY
            || (type == PhysicalType.FIXED_LEN_BYTE_ARRAY && file.alwaysDeltas()))) {
      deltas.encodeBinaries(values, ints(values.count()), encoded);
      delta = Encoding.DELTA_BYTE_ARRAY;
    } else {
      return plain;
    }
    return file.alwaysDeltas() || encoded.size() < values.bytes().size()
        ? new Values(delta, encoded)
        : plain;
  }

  /** Ends a page. Scratch space above {@code mostKept} bytes is freed. */
  void reset(long mostKept) {
    levels.truncate(0);
    if ((long) ints.length * Integer.BYTES + levels.capacity() + encoded.capacity() > mostKept) {
      levels.release();
      encoded.release();
      freeInts();
    }
  }

  private int[] append(PageLevels source, int count, boolean lengthInFront) {
    int lengthAt = levels.extend(lengthInFront ? Integer.BYTES : 0);
    int[] histogram = source.encode(count, ints(HybridEncoder.LONGEST_PACKED_RUN), levels);
    if (lengthInFront) {
      LittleEndian.putInt(levels.array(), lengthAt, levels.size() - lengthAt - Integer.BYTES);
    }
    return histogram;
  }

  private Values encodeBooleans(PlainValues values, boolean version2) {
    int[] bits = ints(values.count());
    byte[] bytes = values.bytes().array();
    for (int i = 0; i < values.count(); i++) {
      bits[i] = bytes[i];
    }
    if (!version2) {
      HybridEncoder.encodeBits(bits, values.count(), encoded);
      return new Values(Encoding.PLAIN, encoded);
    }
    encoded.writeInt(0);
    HybridEncoder.encode(bits, values.count(), 1, encoded);
    LittleEndian.putInt(encoded.array(), 0, encoded.size() - Integer.BYTES);
    return new Values(Encoding.RLE, encoded);
  }

  private int[] ints(int count) {
    if (ints.length < count) {
      freeInts();
      ints = account.allocateInts(count);
    }
    return ints;
  }

  private void freeInts() {
    account.free(ints);
    ints = NO_INTS;
  }
}
