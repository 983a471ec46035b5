package io.pqstream.codec;

import io.pqstream.format.Codec;
import io.pqstream.memory.MemoryBudget;
import java.io.IOException;

/** Finds the size to which a page says that it expands, without decompressing it. */
public final class StatedSizes {
  /** The size of a page that states none. */
  public static final long UNKNOWN = -1;

  private static final int LONGEST_VARINT = 5;

  private StatedSizes() {}

  /**
   * Reads all of a page's bytes once, in order.
   *
   * @param claimed what the page's header says
   */
  public static long read(Codec codec, CompressedBytes page, int claimed, byte[] scratch)
      throws IOException {
    Footprint unkept = new Footprint(MemoryBudget.of(0));
    CompressedInput input =
        new CompressedInput(codec, page, CompressedInput.SMALLEST_BUFFER, unkept);
    long size = codec == Codec.UNCOMPRESSED ? page.size() : UNKNOWN;
    if (codec == Codec.SNAPPY) {
      input.require(Math.min(LONGEST_VARINT, page.size()));
      size = SnappyBlocks.statedSize(input.buffer, input.position, input.buffered());
    } else if (codec == Codec.ZSTD) {
      size = new ZstdFrames(input, claimed, unkept).passAll(scratch);
    }
    while (input.remaining() > 0) {
      input.readSome(scratch, 0, scratch.length);
    }
    return size;
  }
}
