package io.pqstream.write;

import io.pqstream.format.Nesting;
import io.pqstream.format.Schema;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.type.Column;
import io.pqstream.read.type.ColumnType;
import java.util.ArrayList;
import java.util.List;

/**
 * A column or a part of one, with the node of the file's schema that stores it.
 *
 * @param name a struct field's name, or else {@code element}, {@code key} or {@code value}
 * @param children a struct's fields, a list's element, or a map's key and value
 */
public record Field(String name, ColumnType type, SchemaNode node, List<Field> children) {
  /** The type of values that are given as the file stores them. */
  static final ColumnType STORED = new ColumnType.Unknown("stored");

  /** Pairs columns with the fields of a schema that stores them in the same order. */
  public static Field root(List<Column> columns, Schema schema) {
    return of("", new ColumnType.Struct(columns), schema.root());
  }

  /**
   * Returns the fields of a file that is copied as it is stored, so that options can name them. The
   * types say only what is a struct, a list or a map.
   */
  public static Field stored(String name, SchemaNode node) {
    Nesting nesting = Nesting.of(node);
    List<Field> children = new ArrayList<>();
    for (SchemaNode part : nesting == null ? node.children() : nesting.parts()) {
      children.add(
          stored(nesting == null ? part.name() : nesting.partNames().get(children.size()), part));
    }
    ColumnType type = node.isLeaf() ? STORED : new ColumnType.Struct(List.of());
    if (nesting != null) {
      type = nesting.isMap() ? new ColumnType.Map(STORED, STORED) : new ColumnType.Array(STORED);
    }
    return new Field(name, type, node, children);
  }

  /** Returns the leaves that store this field, in the file's order. */
  public List<SchemaNode> leaves() {
    return leavesOf(node);
  }

  static List<SchemaNode> leavesOf(SchemaNode node) {
    return node.isLeaf()
        ? List.of(node)
        : node.children().stream().flatMap(child -> leavesOf(child).stream()).toList();
  }

  /** Returns a field by the ordinals that lead to it. */
  Field at(List<Integer> path) {
    return path.isEmpty() ? this : children.get(path.get(0)).at(path.subList(1, path.size()));
  }

  public boolean isVariant() {
    return type == ColumnType.Simple.VARIANT;
  }

  boolean isCollection() {
    return type instanceof ColumnType.Array || type instanceof ColumnType.Map;
  }

  /** Tells whether every type is stored in a shape that the writer can fill. */
  public boolean isWritable() {
    return children.isEmpty()
        ? isVariant()
            || node.children().stream().allMatch(child -> child.isLeaf() && child.isRequired())
        : children.stream().allMatch(Field::isWritable);
  }

  /** Returns the fields of a nested vector: the children, or else the leaves of an unknown type. */
  List<Field> parts() {
    return children.isEmpty()
        ? node.children().stream().map(leaf -> stored(leaf.name(), leaf)).toList()
        : children;
  }

  private static Field of(String name, ColumnType type, SchemaNode node) {
    List<Field> children = new ArrayList<>();
    if (type instanceof ColumnType.Struct struct) {
      for (Column field : struct.fields()) {
        children.add(of(field.name(), field.type(), node.children().get(children.size())));
      }
    } else if (type instanceof ColumnType.Array array) {
      children.add(of("element", array.element(), Nesting.require(node).parts().get(0)));
    } else if (type instanceof ColumnType.Map map) {
      List<SchemaNode> entry = Nesting.require(node).parts();
      children.add(of("key", map.key(), entry.get(0)));
      children.add(of("value", map.value(), entry.get(1)));
    }
    return new Field(name, type, node, List.copyOf(children));
  }
}
