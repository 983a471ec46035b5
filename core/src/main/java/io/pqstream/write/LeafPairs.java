package io.pqstream.write;

import io.pqstream.format.Nesting;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.bind.Field.Collection;
import io.pqstream.read.bind.Field.Primitive;
import io.pqstream.read.bind.Field.Struct;
import io.pqstream.read.type.ColumnType;
import java.util.List;
import java.util.stream.IntStream;

/** Finds out whether a column that is read has the levels and values of the one that is written. */
final class LeafPairs {
  private LeafPairs() {}

  /** Adds a pair for each leaf of {@code to}, or returns false if any is stored otherwise. */
  static boolean match(io.pqstream.read.bind.Field from, Field to, List<CopyRules.Pair> pairs) {
    if (from instanceof Primitive leaf) {
      SchemaNode node = leaf.node();
      pairs.add(new CopyRules.Pair(node, to.node()));
      return to.node().isLeaf()
          && VectorWriter.knows(to.type())
          && leaf.type().equals(to.type())
          && storeAlike(node, to.node());
    } else if (from instanceof Struct struct) {
      return to.type() instanceof ColumnType.Struct
          && sameLevels(struct.node(), to.node())
          && matchAll(struct.children(), to.children(), pairs);
    }
    return from instanceof Collection collection
        && to.isCollection()
        && sameLevels(collection.repeated(), Nesting.require(to.node()).repeated())
        && matchAll(collection.children(), to.children(), pairs);
  }

  static boolean storeAlike(SchemaNode leaf, SchemaNode other) {
    return leaf.type() == other.type()
        && leaf.fixedWidth() == other.fixedWidth()
        && leaf.annotation().equals(other.annotation())
        && sameLevels(leaf, other);
  }

  private static boolean matchAll(
      List<io.pqstream.read.bind.Field> from, List<Field> to, List<CopyRules.Pair> pairs) {
    return from.size() == to.size()
        && IntStream.range(0, to.size()).allMatch(i -> match(from.get(i), to.get(i), pairs));
  }

  private static boolean sameLevels(SchemaNode one, SchemaNode other) {
    return one.definitionLevel() == other.definitionLevel()
        && one.repetitionLevel() == other.repetitionLevel();
  }
}
