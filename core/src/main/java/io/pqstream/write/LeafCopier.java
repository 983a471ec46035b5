package io.pqstream.write;

import io.pqstream.format.CorruptFileException;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.leaf.LeafBuffer;
import io.pqstream.read.values.BinaryValues;
import io.pqstream.read.values.IntValues;
import io.pqstream.read.values.LongValues;

/** Moves the entries of one leaf, a row at a time, from a reader's batch to the open page. */
final class LeafCopier {
  private final SchemaNode leaf;
  private final SchemaNode target;
  private final LeafBuffer from;
  private final OpenPage page;
  private final boolean takesNulls;
  private int entry;
  private int value;

  /** The page is of {@code target}, which may have other levels if no entry is null. */
  LeafCopier(SchemaNode leaf, LeafBuffer from, SchemaNode target, OpenPage page) {
    this.takesNulls = leaf.definitionLevel() == target.definitionLevel();
    this.leaf = leaf;
    this.target = target;
    this.from = from;
    this.page = page;
  }

  void startBatch() {
    entry = 0;
    value = 0;
  }

  void copyRow() {
    copyEntry(0);
    while (from.isRepeated() && entry < from.batchEntries() && from.repetitions()[entry] != 0) {
      copyEntry(from.repetitions()[entry]);
    }
  }

  private void copyEntry(int repetition) {
    int definition = leaf.definitionLevel() == 0 ? 0 : from.definitions()[entry];
    entry++;
    if (definition < leaf.definitionLevel()) {
      if (!takesNulls) {
        throw new CorruptFileException(
            "the page is damaged: it has a null in the place of its value");
      }
      page.addNull(repetition, definition);
    } else if (from.values() instanceof BinaryValues binaries) {
      long reference = binaries.references()[value++];
      BinaryValues holder = binaries.holder(reference);
      long own = binaries.resolve(reference);
      int length = holder.length(own);
      if (target.type() != leaf.type()) {
        LeafValues.requireWidth(target, length);
      }
      page.addBytes(repetition, holder.array(own), BinaryValues.offset(own), length);
    } else if (from.values() instanceof LongValues longs) {
      page.addLong(repetition, longs.array()[value++]);
    } else if (leaf.type() == PhysicalType.BOOLEAN) {
      page.addBoolean(repetition, ((IntValues) from.values()).array()[value++] != 0);
    } else {
      page.addInt(repetition, ((IntValues) from.values()).array()[value++]);
    }
  }
}
