package io.pqstream.read.bind;

import io.pqstream.format.Footer;
import io.pqstream.format.NullColumns;
import io.pqstream.format.Schema;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.convert.Conversions;
import io.pqstream.read.type.FieldMatching;
import io.pqstream.read.type.TimeRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The columns that a query asks for, matched with the schema of one file. */
public final class Projection {
  /** A leaf of the file, and the type as which it is read. */
  public record Leaf(SchemaNode node, DataType type) {}

  private final StructType requested;
  private final List<Field> fields;
  private final TimeRules timeRules;

  private Projection(StructType requested, List<Field> fields, TimeRules timeRules) {
    this.requested = requested;
    this.fields = fields;
    this.timeRules = timeRules;
  }

  /**
   * Matches the requested columns. Those that the file lacks read as null.
   *
   * @throws SchemaMismatchException if a field cannot be read as its requested type
   * @throws io.pqstream.format.UnsupportedFileException if only Spark's reader can read a field
   */
  public static Projection of(
      Schema file, StructType requested, FieldMatching matching, TimeRules timeRules) {
    FieldBinder binder = new FieldBinder(file.root(), matching, timeRules, leaf -> false);
    return new Projection(requested, binder.bindAll(file.root(), requested), timeRules);
  }

  /**
   * Does the same, but lets a leaf that the footer shows to hold only nulls be read as any type.
   */
  public static Projection of(
      Footer footer, StructType requested, FieldMatching matching, TimeRules timeRules) {
    SchemaNode root = footer.schema().root();
    FieldBinder binder =
        new FieldBinder(
            root, matching, timeRules, leaf -> NullColumns.holdsOnlyNulls(footer, leaf));
    return new Projection(requested, binder.bindAll(root, requested), timeRules);
  }

  public StructType requested() {
    return requested;
  }

  public TimeRules timeRules() {
    return timeRules;
  }

  /** Tells whether the file lacks a top-level column. */
  public boolean isMissing(int ordinal) {
    return fields.get(ordinal) instanceof Field.Absent absent && absent.missing();
  }

  /**
   * Returns the leaf that holds a requested field, named exactly and through structs only. Returns
   * null for a field that is missing, nested or not the whole value of a leaf.
   */
  public @Nullable Leaf leaf(List<String> path) {
    DataType type = requested;
    List<Field> siblings = fields;
    Field field = null;
    for (String name : path) {
      if (!(type instanceof StructType struct) || struct.getFieldIndex(name).isEmpty()) {
        return null;
      }
      int ordinal = struct.fieldIndex(name);
      field = siblings.get(ordinal);
      type = struct.apply(ordinal).dataType();
      if (field instanceof Field.Struct group && !group.node().isLeaf()) {
        siblings = group.children();
      } else if (!(field instanceof Field.Primitive)) {
        return null;
      }
    }
    return field instanceof Field.Primitive leaf && !Conversions.truncates(leaf.node(), type)
        ? new Leaf(leaf.node(), type)
        : null;
  }

  public List<Field> fields() {
    return fields;
  }

  /** Returns each leaf that must be read, once. */
  public List<Field.Primitive> leaves() {
    List<Field.Primitive> leaves = new ArrayList<>();
    Set<Field.Primitive> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    fields.forEach(field -> collect(field, leaves, seen));
    return leaves;
  }

  private static void collect(Field field, List<Field.Primitive> into, Set<Field.Primitive> seen) {
    if (field instanceof Field.Primitive leaf && seen.add(leaf)) {
      into.add(leaf);
    } else if (field instanceof Field.Struct struct) {
      struct.children().forEach(child -> collect(child, into, seen));
      collect(struct.guide(), into, seen);
    } else if (field instanceof Field.Collection collection) {
      collection.children().forEach(child -> collect(child, into, seen));
      collect(collection.guide(), into, seen);
    }
  }
}
