package io.pqstream.read.assemble;

import io.pqstream.format.LittleEndian;
import io.pqstream.format.SchemaNode;
import io.pqstream.memory.Account;
import io.pqstream.read.bind.Field;
import io.pqstream.read.leaf.LeafBuffer;
import io.pqstream.read.leaf.Levels;
import io.pqstream.read.vector.NestedVector;
import io.pqstream.read.vector.Vector;
import java.util.List;

/** Assembles an array or a map: for each slot, whether it is null and where its elements start. */
final class CollectionAssembler extends Assembler {
  private final SchemaNode repeated;
  private final Slots slots;
  private final Slots elements;
  private final LeafBuffer guide;
  private final Account account;
  private final List<Assembler> children;
  private final NestedVector vector;
  private int[] offsets = {};
  private byte[] levels = {};

  CollectionAssembler(Field.Collection field, Slots slots, Sources sources) {
    this.repeated = field.repeated();
    this.slots = slots;
    this.elements = new Slots(repeated.repetitionLevel(), repeated.definitionLevel());
    this.guide = sources.buffers().apply(field.guide());
    this.account = sources.account();
    this.children = ofAll(field.children(), elements, sources);
    this.vector = new NestedVector(children.stream().map(Assembler::vector).toList());
  }

  @Override
  public Vector vector() {
    return vector;
  }

  @Override
  public void assemble(int count) {
    if (offsets.length <= count) {
      resize(Account.grownLength(offsets.length, count + 1L, guide.capacity() + 1));
    }
    int elementCount = findOffsets(count);
    // One level below the repeated field's, the collection is there and empty.
    int definedAt = elements.definition() - 1;
    vector.showNulls(levels, definedAt, count - Levels.countAtLeast(levels, 0, count, definedAt));
    vector.show(offsets);
    for (Assembler child : children) {
      child.assemble(elementCount);
    }
  }

  /**
   * Takes eight entries at a time, and visits only those that start a slot. Each of the last few is
   * written to the next slot, which moves on only where the entry starts it.
   */
  private int findOffsets(int count) {
    byte[] definitions = guide.definitions();
    byte[] repetitions = guide.repetitions();
    int[] starts = offsets;
    byte[] slotLevels = levels;
    Slots own = slots;
    Slots inner = elements;
    int entries = guide.batchEntries();
    int slot = 0;
    int element = 0;
    int i = 0;
    for (; i <= entries - Long.BYTES; i += Long.BYTES) {
      long eightRepetitions = LittleEndian.getLong(repetitions, i);
      long eightDefinitions = LittleEndian.getLong(definitions, i);
      long slotStarts = own.startedByEach(eightRepetitions, eightDefinitions);
      long elementStarts = inner.startedByEach(eightRepetitions, eightDefinitions);
      if (Long.bitCount(slotStarts) > count - slot) {
        throw disagreement(repeated);
      }
      if (slotStarts == 0) {
        // Within a long list, such as an embedding.
        int end = i + Long.BYTES + Levels.repeatsOfEight(repetitions, i, entries);
        int passed = Levels.repeatsOfEight(definitions, i, end);
        element += passed / Long.BYTES * Long.bitCount(elementStarts);
        i += passed;
      }
      for (; slotStarts != 0; slotStarts &= slotStarts - 1) {
        int bit = Long.numberOfTrailingZeros(slotStarts);
        starts[slot] = element + Long.bitCount(elementStarts & ~(-1L << bit));
        slotLevels[slot++] = definitions[i + bit / Byte.SIZE];
      }
      element += Long.bitCount(elementStarts);
    }
    for (; i < entries && slot <= count; i++) {
      starts[slot] = element;
      slotLevels[slot] = definitions[i];
      slot += own.startedBy(repetitions[i], definitions[i]);
      element += inner.startedBy(repetitions[i], definitions[i]);
    }
    if (slot != count) {
      throw disagreement(repeated);
    }
    starts[count] = element;
    return element;
  }

  @Override
  public void clear() {
    if (offsets.length > guide.capacity() + 1) {
      resize(0);
      vector.showNulls(levels, 0, 0);
      vector.show(offsets);
    }
    children.forEach(Assembler::clear);
  }

  private void resize(int length) {
    offsets = account.resize(offsets, length);
    levels = account.resize(levels, length);
  }
}
