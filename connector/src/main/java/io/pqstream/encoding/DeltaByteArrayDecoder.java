package io.pqstream.encoding;

import io.pqstream.format.CorruptFileException;
import io.pqstream.memory.MemoryBudget;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Decodes DELTA_BYTE_ARRAY: for each value, how many bytes it shares with the one before, and the
 * rest. The page holds all prefix lengths, then all suffix lengths, then the suffixes.
 *
 * <p>Within a call, a prefix is copied from where the sink holds the value before. Between calls
 * the decoder keeps only the bytes that the next value shares, so a large value is not held twice.
 */
final class DeltaByteArrayDecoder implements PageDecoder {
  /** Stands for the width of a column whose values may have any length. */
  static final int ANY_WIDTH = -1;

  private final int fixedWidth;
  private final boolean chainsPages;
  private final DeltaLengths prefixes;
  private final DeltaLengths suffixes;
  private final DeltaLengths[] lists;
  private final ScratchBytes kept;
  private int keptLength;
  private ByteWindow bytes = new ByteWindow();
  private @Nullable PageBytes unopened;
  private int mostValues;

  /** With {@code chainsPages}, a page's first value may share bytes with the page before. */
  DeltaByteArrayDecoder(int fixedWidth, boolean chainsPages, MemoryBudget budget) {
    this.fixedWidth = fixedWidth;
    this.chainsPages = chainsPages;
    this.prefixes = new DeltaLengths(budget);
    this.suffixes = new DeltaLengths(budget);
    this.lists = new DeltaLengths[] {prefixes, suffixes};
    this.kept = new ScratchBytes(budget);
  }

  @Override
  public void start(PageBytes page, int mostValues) {
    this.unopened = page;
    this.mostValues = mostValues;
    if (!chainsPages) {
      keptLength = 0;
    }
  }

  @Override
  public int readBinaries(BinarySink into, int count) throws IOException {
    if (count == 0) {
      return 0;
    }
    open();
    byte[] previous = kept.array();
    int previousOffset = 0;
    int previousLength = keptLength;
    int done = 0;
    for (; done < count; done++) {
      int prefix = prefixes.peek();
      int suffix = suffixes.peek();
      int length = checkedLength(prefix, suffix, previousLength);
      if (length > into.room()) {
        break;
      }
      byte[] destination = into.claim(length);
      int offset = into.claimedOffset();
      System.arraycopy(previous, previousOffset, destination, offset, prefix);
      bytes.readFully(destination, offset + prefix, suffix);
      prefixes.advance(1);
      suffixes.advance(1);
      previous = destination;
      previousOffset = offset;
      previousLength = length;
    }
    if (done > 0) {
      keptLength = sharedWithNext(previousLength);
      System.arraycopy(previous, previousOffset, kept.resize(keptLength, 0), 0, keptLength);
    }
    return done;
  }

  @Override
  public void skip(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      open();
      int prefix = prefixes.peek();
      int suffix = suffixes.peek();
      int length = checkedLength(prefix, suffix, keptLength);
      prefixes.advance(1);
      suffixes.advance(1);
      keptLength = sharedWithNext(length);
      int fromSuffix = Math.max(0, keptLength - prefix);
      if (fromSuffix > 0) {
        bytes.readFully(kept.resize(keptLength, prefix), prefix, fromSuffix);
      }
      bytes.skip(suffix - fromSuffix);
    }
  }

  @Override
  public void release() {
    prefixes.release();
    suffixes.release();
    kept.release();
  }

  /** Returns how much of the value just passed, of {@code length} bytes, may be needed again. */
  private int sharedWithNext(int length) throws IOException {
    if (prefixes.hasNext()) {
      return Math.min(length, prefixes.peek());
    }
    return chainsPages ? length : 0;
  }

  private int checkedLength(int prefix, int suffix, int previousLength) {
    bytes.requireRemaining(suffix);
    int length = prefix + suffix;
    if (prefix > previousLength || length < 0) {
      throw new CorruptFileException(
          "the page is damaged: a value shares " + prefix + " bytes with a shorter one");
    }
    if (fixedWidth != ANY_WIDTH && length != fixedWidth) {
      throw new CorruptFileException(
          "the page is damaged: a value has " + length + " bytes where all have " + fixedWidth);
    }
    return length;
  }

  private void open() throws IOException {
    if (unopened != null) {
      bytes = DeltaLengths.open(unopened, mostValues, lists);
      unopened = null;
    }
  }
}
