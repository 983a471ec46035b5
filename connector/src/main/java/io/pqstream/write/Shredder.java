package io.pqstream.write;

import io.pqstream.format.SchemaNode;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/**
 * Takes the values of one field apart into entries of its leaves. For a nullable list of nullable
 * integers, the rows {@code [7, null]}, {@code []} and {@code null} become:
 *
 * <pre>
 * repetition  0  1  0  0    0 starts a row, 1 goes on in its list
 * definition  3  2  1  0    how many of list, entry and element are there
 * value       7
 * </pre>
 */
final class Shredder {
  /** Adds a value that is not null. */
  @FunctionalInterface
  interface Values {
    void add(SpecializedGetters parent, int ordinal, int repetition);
  }

  private final SchemaNode node;
  private final OpenPage[] leaves;
  private final Values values;

  /** Creates the shredder of a field, given the pages of all the file's leaves. */
  private Shredder(Field field, List<OpenPage> pages, ValueRules rules) {
    node = field.node();
    leaves = field.leaves().stream().map(l -> pages.get(l.leafIndex())).toArray(OpenPage[]::new);
    Shredder[] children = of(field.children(), pages, rules);
    if (field.type() instanceof StructType) {
      values =
          (parent, ordinal, repetition) ->
              addFields(children, parent.getStruct(ordinal, children.length), repetition);
    } else if (field.type() instanceof ArrayType) {
      values =
          (parent, ordinal, repetition) ->
              children[0].addAll(parent.getArray(ordinal), field.node(), repetition);
    } else if (field.type() instanceof MapType) {
      values =
          (parent, ordinal, repetition) -> {
            MapData map = parent.getMap(ordinal);
            children[0].addAll(map.keyArray(), field.node(), repetition);
            children[1].addAll(map.valueArray(), field.node(), repetition);
          };
    } else {
      values = AtomicValues.of(field, leaves, rules);
    }
  }

  static Shredder[] of(List<Field> fields, List<OpenPage> pages, ValueRules rules) {
    return fields.stream().map(f -> new Shredder(f, pages, rules)).toArray(Shredder[]::new);
  }

  /** Adds each field of a row or struct. */
  static void addFields(Shredder[] fields, InternalRow row, int repetition) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].add(row, i, repetition);
    }
  }

  private void add(SpecializedGetters parent, int ordinal, int repetition) {
    if (!parent.isNullAt(ordinal)) {
      values.add(parent, ordinal, repetition);
    } else if (node.isRequired() || node.isRepeated()) {
      throw new IllegalArgumentException(
          "Column " + node + " has a null, but the schema says that it cannot have one");
    } else {
      addAbsent(repetition, node.definitionLevel() - 1);
    }
  }

  /** Adds this field's part of a list or map: the elements, the keys or the values. */
  private void addAll(ArrayData items, SchemaNode collection, int repetition) {
    int size = items.numElements();
    if (size == 0) {
      addAbsent(repetition, collection.definitionLevel());
    }
    for (int i = 0; i < size; i++) {
      add(items, i, i == 0 ? repetition : collection.repetitionLevel() + 1);
    }
  }

  private void addAbsent(int repetition, int definition) {
    for (OpenPage leaf : leaves) {
      leaf.addNull(repetition, definition);
    }
  }
}
