package io.pqstream.cli;

import io.pqstream.diagnose.TypeNames;
import io.pqstream.format.Annotation;
import io.pqstream.format.Schema;
import io.pqstream.format.SchemaNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the types of a file with those of its copy, which has passed through Spark's. */
final class TypeChanges {
  private TypeChanges() {}

  static List<String> between(Schema original, Schema copy) {
    List<String> changes = new ArrayList<>();
    List<SchemaNode> columns = original.root().children();
    for (int column = 0; column < columns.size(); column++) {
      // By position, since the groups inside lists and maps have other names in older files.
      List<SchemaNode> before = leaves(columns.get(column)).toList();
      List<SchemaNode> after = leaves(copy.root().children().get(column)).toList();
      if (before.size() != after.size()) {
        changes.add(change(columns.get(column), describe(before), describe(after)));
        continue;
      }
      for (int leaf = 0; leaf < before.size(); leaf++) {
        String from = TypeNames.of(before.get(leaf));
        String to = TypeNames.of(after.get(leaf));
        if (isKeyOfMapWithoutValues(before.get(leaf))) {
          changes.add(
              change(before.get(leaf), "the key of a map without values", "a list's " + to));
        } else if (!from.equals(to)) {
          changes.add(change(before.get(leaf), from, to));
        }
      }
    }
    return changes;
  }

  private static boolean isKeyOfMapWithoutValues(SchemaNode leaf) {
    SchemaNode entry = Objects.requireNonNull(leaf.parent());
    SchemaNode map = entry.parent();
    return map != null && map.annotation() == Annotation.Simple.MAP && entry.children().size() == 1;
  }

  /** A variant counts as one leaf: it is the same type, shredded or not. */
  private static Stream<SchemaNode> leaves(SchemaNode node) {
    return node.isLeaf() || node.annotation() == Annotation.Simple.VARIANT
        ? Stream.of(node)
        : node.children().stream().flatMap(TypeChanges::leaves);
  }

  private static String describe(List<SchemaNode> leaves) {
    return leaves.stream()
        .map(leaf -> leaf.name() + ": " + TypeNames.of(leaf))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String change(SchemaNode column, String from, String to) {
    return "column %s changes from %s to %s%s".formatted(column, from, to, remark(from, to));
  }

  private static String remark(String from, String to) {
    if (from.startsWith("timestamp(nanos") || from.equals("int96")) {
      return ", and loses any digits below a microsecond";
    }
    return from.startsWith("time(") && to.equals("int64") ? ", as nanoseconds since midnight" : "";
  }
}
