package io.pqstream.read.assemble;

import io.pqstream.read.bind.Field;
import io.pqstream.read.vector.FieldVector;
import io.pqstream.read.vector.NullVector;

/** Shows a field for which the file has no values. */
final class AbsentAssembler extends Assembler {
  private static final byte[] NO_LEVELS = {};

  private final NullVector vector;

  AbsentAssembler(Field field) {
    this.vector = new NullVector(field.type());
  }

  @Override
  public FieldVector vector() {
    return vector;
  }

  @Override
  public void assemble(int count) {
    vector.showNulls(NO_LEVELS, 0, count);
  }

  @Override
  public void clear() {}
}
