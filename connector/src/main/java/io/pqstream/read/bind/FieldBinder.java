package io.pqstream.read.bind;

import io.pqstream.format.Annotation.Simple;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.read.convert.Conversion;
import io.pqstream.read.convert.Conversions;
import io.pqstream.read.type.FieldMatching;
import io.pqstream.read.type.TimeRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/** Walks a requested type and a file's schema together, through every shape of list and map. */
final class FieldBinder {
  private static final StructType VARIANT_PARTS =
      new StructType().add("value", DataTypes.BinaryType).add("metadata", DataTypes.BinaryType);

  /** Prefers a leaf with few entries to a row, and then one with narrow values. */
  private static final Comparator<SchemaNode> CHEAPEST =
      Comparator.comparingInt(SchemaNode::repetitionLevel)
          .thenComparing(leaf -> leaf.type() == io.pqstream.format.PhysicalType.BYTE_ARRAY)
          .thenComparingInt(SchemaNode::fixedWidth);

  private final FieldMatching matching;
  private final TimeRules timeRules;
  private final boolean fileHasIds;
  private final Predicate<SchemaNode> holdsOnlyNulls;

  FieldBinder(
      SchemaNode root,
      FieldMatching matching,
      TimeRules timeRules,
      Predicate<SchemaNode> holdsOnlyNulls) {
    this.holdsOnlyNulls = holdsOnlyNulls;
    this.matching = matching;
    this.timeRules = timeRules;
    this.fileHasIds = matching.byFieldId() && FieldFinder.hasIds(root);
  }

  /** Binds each field of a struct among the children of a group. */
  List<Field> bindAll(SchemaNode group, StructType requested) {
    FieldFinder finder = new FieldFinder(group, matching, fileHasIds);
    List<Field> fields = new ArrayList<>();
    for (StructField field : requested.fields()) {
      SchemaNode node = finder.find(field);
      DataType type = stored(field.dataType());
      Field bound = node == null ? new Field.Absent(type, true) : bind(node, type);
      // A column that the file has must not take a default value, even if its fields are missing.
      boolean present = node != null && group.parent() == null && bound instanceof Field.Absent;
      fields.add(present ? new Field.Absent(type, false) : bound);
    }
    return fields;
  }

  private Field bind(SchemaNode node, DataType requested) {
    if (!node.isRepeated()) {
      return bindOccurrence(node, requested);
    }
    // A repeated field outside any LIST or MAP is a required list of required elements.
    if (stored(requested) instanceof ArrayType array) {
      return collection(array, node, List.of(bindOccurrence(node, array.elementType())));
    }
    throw new SchemaMismatchException(node, requested);
  }

  /** Binds a field as if it did not repeat. */
  private Field bindOccurrence(SchemaNode node, DataType requested) {
    DataType type = stored(requested);
    if (node.isLeaf()) {
      return bindLeaf(node, type);
    }
    if (leaves(node).findAny().isEmpty()) {
      return new Field.Absent(type, true);
    }
    if (type instanceof StructType struct && !isCollection(node)) {
      return struct(type, node, bindAll(node, struct));
    }
    if (type.typeName().equals("variant")) {
      return bindVariant(node, type);
    }
    SchemaNode repeated = node.children().get(0);
    if (node.children().size() == 1 && repeated.isRepeated()) {
      List<SchemaNode> parts = repeated.children();
      if (type instanceof ArrayType array) {
        boolean isElement =
            node.annotation() == Simple.LIST
                ? LegacyLists.isElement(repeated, node)
                : parts.size() != 1;
        Field element =
            isElement
                ? bindOccurrence(repeated, array.elementType())
                : bind(parts.get(0), array.elementType());
        return collection(type, repeated, List.of(element));
      }
      if (type instanceof MapType map && parts.size() == 2) {
        Field key = bind(parts.get(0), map.keyType());
        return collection(type, repeated, List.of(key, bind(parts.get(1), map.valueType())));
      }
    }
    throw new SchemaMismatchException(node, type);
  }

  private Field bindLeaf(SchemaNode leaf, DataType type) {
    if (leaf.annotation() == Simple.NULL || type instanceof NullType) {
      return new Field.Absent(type, false);
    }
    Conversion conversion = Conversions.between(leaf, type, timeRules);
    if (conversion != null) {
      return new Field.Primitive(type, leaf, conversion);
    }
    List<Conversions.Part> parts = Conversions.parts(leaf, type);
    if (!parts.isEmpty()) {
      List<Field> children = new ArrayList<>();
      parts.forEach(
          part -> children.add(new Field.Primitive(part.type(), leaf, part.conversion())));
      return struct(type, leaf, children);
    }
    if (!Conversions.knows(type)) {
      throw new UnsupportedFileException(
          "its column " + leaf + " is read as " + type.typeName() + ", a type newer than pqstream");
    }
    if (holdsOnlyNulls.test(leaf)) {
      return new Field.Absent(type, false);
    }
    throw new SchemaMismatchException(leaf, type);
  }

  private Field bindVariant(SchemaNode group, DataType type) {
    if (group.children().stream().anyMatch(child -> child.name().equals("typed_value"))) {
      throw new UnsupportedFileException("its column " + group + " is a shredded variant");
    }
    List<Field> parts = bindAll(group, VARIANT_PARTS);
    if (parts.stream().anyMatch(Field.Absent.class::isInstance)) {
      throw new SchemaMismatchException(group, type);
    }
    return struct(type, group, parts);
  }

  private Field struct(DataType type, SchemaNode node, List<Field> children) {
    return vanishes(children)
        ? new Field.Absent(type, true)
        : new Field.Struct(type, node, children, guide(node, children));
  }

  private Field collection(DataType type, SchemaNode repeated, List<Field> children) {
    return vanishes(children)
        ? new Field.Absent(type, true)
        : new Field.Collection(type, repeated, children, guide(repeated, children));
  }

  /**
   * Before Spark 4.1, a struct or array in which no requested leaf exists is missing as a whole.
   */
  private boolean vanishes(List<Field> children) {
    return matching.missingStructsAreNull()
        && children.stream().allMatch(child -> child instanceof Field.Absent it && it.missing());
  }

  /** Picks a leaf that is read anyway, or else adds one that is read for its levels alone. */
  private static Field.Primitive guide(SchemaNode node, List<Field> children) {
    return children.stream()
        .map(FieldBinder::guideOf)
        .filter(Objects::nonNull)
        .min(Comparator.comparing(Field.Primitive::node, CHEAPEST))
        .orElseGet(
            () ->
                new Field.Primitive(
                    DataTypes.NullType, leaves(node).min(CHEAPEST).orElseThrow(), null));
  }

  private static Field.@Nullable Primitive guideOf(Field field) {
    if (field instanceof Field.Struct struct) {
      return struct.guide();
    }
    if (field instanceof Field.Collection collection) {
      return collection.guide();
    }
    return field instanceof Field.Primitive primitive ? primitive : null;
  }

  private static Stream<SchemaNode> leaves(SchemaNode node) {
    return node.isLeaf() ? Stream.of(node) : node.children().stream().flatMap(FieldBinder::leaves);
  }

  private static boolean isCollection(SchemaNode group) {
    return group.annotation() == Simple.LIST
        || group.annotation() == Simple.MAP
        || (group.annotation() == Simple.MAP_KEY_VALUE && !group.isRepeated());
  }

  private static DataType stored(DataType type) {
    return type instanceof UserDefinedType<?> defined ? stored(defined.sqlType()) : type;
  }
}
