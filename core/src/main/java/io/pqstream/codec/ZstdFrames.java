package io.pqstream.codec;

import static io.pqstream.format.Codec.ZSTD;

import java.io.IOException;
import java.io.InputStream;

/**
 * Passes a page's zstd frames to the library, block by block, and reads each header on the way (RFC
 * 8878, section 3.1). The library allocates a frame's window without asking, so this is where the
 * window is checked and charged first. Skippable frames are dropped.
 */
final class ZstdFrames extends InputStream {
  private static final long FRAME_MAGIC = 0xFD2FB528L;
  private static final long SKIPPABLE_MAGIC = 0x184D2A50L;
  private static final int LARGEST_BLOCK = 128 << 10;
  private static final int BLOCK_HEADER = 3;
  private static final int RLE_BLOCK = 1;
  private static final int SMALLEST_WINDOW_LOG = 10;

  private final CompressedInput input;
  private final int pageSize;
  private final Footprint footprint;
  private long chargedBuffers;
  private boolean inFrame;
  private int checksumLength;
  private long statedSize;

  /** How many bytes may pass before the next header. */
  private int cleared;

  /** Reads as far as the first frame's header, and charges its window. */
  ZstdFrames(CompressedInput input, int pageSize, Footprint footprint) throws IOException {
    this.input = input;
    this.pageSize = pageSize;
    this.footprint = footprint;
    nextFrame();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (cleared == 0) {
      if (inFrame) {
        nextBlock();
      } else {
        nextFrame();
      }
    }
    if (cleared == 0) {
      return -1;
    }
    // Given a block in one piece, the library decodes it without copying it first.
    int count = Math.min(length, cleared);
    input.readFully(into, offset, count);
    cleared -= count;
    return count;
  }

  /** Passes over all frames, and returns the sum of their sizes unless one states none. */
  long passAll(byte[] scratch) throws IOException {
    int count;
    do {
      count = read(scratch, 0, scratch.length);
    } while (count >= 0);
    return statedSize;
  }

  private void nextFrame() throws IOException {
    while (input.remaining() > 0) {
      long magic = input.peekNumber(0, 4);
      if (magic == FRAME_MAGIC) {
        readFrameHeader();
        return;
      }
      if ((magic & ~0xFL) != SKIPPABLE_MAGIC) {
        throw CodecErrors.of(ZSTD, "a frame does not start with the magic number");
      }
      input.skip(8 + input.peekNumber(4, 4));
    }
  }

  private void readFrameHeader() throws IOException {
    int descriptor = input.peek(4);
    boolean singleSegment = (descriptor & 0x20) != 0;
    int sizeFlag = descriptor >>> 6;
    int sizeWidth = sizeFlag == 0 && !singleSegment ? 0 : 1 << sizeFlag;
    int dictionaryIdWidth = (1 << (descriptor & 3)) >>> 1;
    int sizeAt = (singleSegment ? 5 : 6) + dictionaryIdWidth;

    long contentSize =
        sizeWidth == 0
            ? pageSize
            : input.peekNumber(sizeAt, sizeWidth) + (sizeWidth == 2 ? 256 : 0);
    if (contentSize < 0 || contentSize > pageSize) {
      throw CodecErrors.tooLong(ZSTD, pageSize);
    }
    statedSize = sizeWidth == 0 || statedSize < 0 ? StatedSizes.UNKNOWN : statedSize + contentSize;
    long window = singleSegment ? contentSize : Math.min(contentSize, narrowWindow());
    // Beside the window the library keeps one block of input and two of output.
    long buffers = window + 3 * Math.min(window, LARGEST_BLOCK);
    if (buffers > chargedBuffers) {
      footprint.charge(buffers - chargedBuffers);
      chargedBuffers = buffers;
    }
    checksumLength = (descriptor & 4) != 0 ? 4 : 0;
    cleared = sizeAt + sizeWidth;
    inFrame = true;
  }

  /**
   * Returns the frame's window, after lowering it in the buffered header to what the page can use.
   * A streaming writer declares its full window, up to terabytes, however little it then writes.
   */
  private long narrowWindow() throws IOException {
    int descriptor = input.peek(5);
    // The window also limits the size of a block, so it never goes below the largest of those.
    long needed = Math.max(pageSize, LARGEST_BLOCK);
    while (descriptor > 0 && windowSize(descriptor - 1) >= needed) {
      descriptor--;
    }
    input.buffer[input.position + 5] = (byte) descriptor;
    return windowSize(descriptor);
  }

  private static long windowSize(int descriptor) {
    long base = 1L << (SMALLEST_WINDOW_LOG + (descriptor >>> 3));
    return base + base / 8 * (descriptor & 7);
  }

  private void nextBlock() throws IOException {
    int header = (int) input.peekNumber(0, BLOCK_HEADER);
    boolean last = (header & 1) != 0;
    int stored = ((header >>> 1) & 3) == RLE_BLOCK ? 1 : header >>> 3;
    cleared = BLOCK_HEADER + stored + (last ? checksumLength : 0);
    inFrame = !last;
  }
}
