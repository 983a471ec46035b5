package io.pqstream.write;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;

/** Stores the values of a type that only the running Spark knows, as its converter gives them. */
final class ConvertedValues implements Shredder.Values, ValueRules.Leaves {
  private final DataType type;
  private final ValueRules.Converter converter;
  private final OpenPage[] leaves;
  private int repetition;

  ConvertedValues(DataType type, ValueRules.Converter converter, OpenPage[] leaves) {
    this.type = type;
    this.converter = converter;
    this.leaves = leaves;
  }

  @Override
  public void add(SpecializedGetters parent, int ordinal, int repetition) {
    this.repetition = repetition;
    converter.convert(parent.get(ordinal, type), this);
  }

  @Override
  public void number(int leaf, long value) {
    OpenPage page = leaves[leaf];
    switch (page.values().width()) {
      case Long.BYTES -> page.addLong(repetition, value);
      case Integer.BYTES -> page.addInt(repetition, (int) value);
      default -> page.addBoolean(repetition, value != 0);
    }
  }

  @Override
  public void bytes(int leaf, byte[] value) {
    leaves[leaf].addBytes(repetition, value);
  }
}
