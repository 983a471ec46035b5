package io.pqstream.memory;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The {@link ChunkedBuffer}s of one task. They use whatever is free in its budget, and all go to
 * disk when anything needs that room.
 */
public final class ChunkPool {
  private final MemoryBudget budget;
  private final Set<ChunkedBuffer> holders = new LinkedHashSet<>();
  private long resident;

  public ChunkPool(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Returns an empty buffer that spills to {@code area}. */
  public ChunkedBuffer newBuffer(SpillArea area) {
    return new ChunkedBuffer(this, area);
  }

  /** Returns the charged bytes that spilling would free. */
  public long resident() {
    return resident;
  }

  /**
   * Spills unless {@code bytes} more fit in the budget. Every buffer spills, so that the writes are
   * few and large, and the next spill is far off.
   */
  public void makeRoom(long bytes) throws IOException {
    if (resident > 0 && budget.used() + bytes > budget.limit()) {
      for (ChunkedBuffer buffer : List.copyOf(holders)) {
        buffer.spill();
      }
    }
  }

  MemoryBudget budget() {
    return budget;
  }

  /** Notes that a buffer's bytes in memory went from {@code before} to {@code after}. */
  void resized(ChunkedBuffer buffer, long before, long after) {
    resident += after - before;
    if (before == 0) {
      holders.add(buffer);
    } else if (after == 0) {
      holders.remove(buffer);
    }
  }
}
