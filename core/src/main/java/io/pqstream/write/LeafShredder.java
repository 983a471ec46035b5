package io.pqstream.write;

import io.pqstream.encoding.PlainValues;
import io.pqstream.read.vector.Vector;
import java.util.List;

/** Shreds a field without parts: first the levels of a whole range, and then its values. */
final class LeafShredder extends Shredder {
  private final OpenPage page;
  private final LeafValues values;

  LeafShredder(Field field, List<OpenPage> pages, ValueRules rules) {
    super(field, pages);
    page = leaves[0];
    values = LeafValues.of(field, page.values(), rules);
  }

  @Override
  void add(Vector vector, int from, int to, Repetitions repetitions) {
    if (page.isOwed()) {
      return;
    }
    int nulls = vector.countNulls(from, to);
    page.addRepetitions(repetitions, from, to);
    if (nulls > 0) {
      page.addNulls(vector, from, to, nulls, levelOfNull());
    }
    if (nulls < to - from && !page.addIds(vector, from, to)) {
      values.add(vector, from, to, to - from - nulls);
    }
  }

  @Override
  void addPresent(Vector vector, int from, int to, Repetitions repetitions) {
    add(vector, from, to, repetitions);
  }

  @Override
  boolean fits(Vector vector, int from, int to, Room.Entries entries, Room room) {
    int width = page.width();
    long count = (long) to - from;
    return room.take(
        page,
        entries,
        width == PlainValues.VARIABLE_WIDTH
            ? count * Integer.BYTES + ByteArrays.of(vector).totalLength(from, to)
            : count * width);
  }
}
