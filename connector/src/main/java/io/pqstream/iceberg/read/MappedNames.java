package io.pqstream.iceberg.read;

import io.pqstream.format.Annotation;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.bind.LegacyLists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of a file that has no ids, as one from {@code add_files}: by the table's name
 * mapping, or without one by the position of each top-level column.
 */
final class MappedNames {
  private final Map<Integer, String> names = new HashMap<>();

  private MappedNames() {}

  /** Returns the name in the file for each field id. It is empty if the file has ids of its own. */
  static Map<Integer, String> of(SchemaNode root, @Nullable NameMapping mapping) {
    MappedNames found = new MappedNames();
    if (hasIds(root)) {
      return found.names;
    }
    List<SchemaNode> columns = root.children();
    for (int i = 0; i < columns.size(); i++) {
      if (mapping == null) {
        found.names.put(i + 1, columns.get(i).name());
      } else {
        found.map(columns.get(i), columns.get(i).name(), mapping.asMappedFields());
      }
    }
    return found.names;
  }

  private static boolean hasIds(SchemaNode node) {
    return node.fieldId() != null || node.children().stream().anyMatch(MappedNames::hasIds);
  }

  /** Maps a field and all below it. Mappings have fixed names for the parts of lists and maps. */
  private void map(SchemaNode node, String mappedName, @Nullable MappedFields siblings) {
    Integer id = siblings == null ? null : siblings.id(mappedName);
    if (siblings == null || id == null) {
      return;
    }
    names.put(id, node.name());
    MappedFields nested = siblings.field(id).nestedMapping();
    List<SchemaNode> children = node.children();
    if (node.annotation() == Annotation.Simple.LIST && children.size() == 1) {
      SchemaNode repeated = children.get(0);
      boolean isElement = LegacyLists.isElement(repeated, node);
      map(isElement ? repeated : repeated.children().get(0), "element", nested);
    } else if (isMap(node)) {
      map(children.get(0).children().get(0), "key", nested);
      map(children.get(0).children().get(1), "value", nested);
    } else {
      children.forEach(child -> map(child, child.name(), nested));
    }
  }

  private static boolean isMap(SchemaNode node) {
    return (node.annotation() == Annotation.Simple.MAP
            || node.annotation() == Annotation.Simple.MAP_KEY_VALUE)
        && node.children().size() == 1
        && node.children().get(0).children().size() == 2;
  }
}
