package io.pqstream.spark.plan.large;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Where, within a value that travels, references stand for large values. */
sealed interface Shape extends Serializable {
  /** A part that has no reference. */
  record Plain(DataType type) implements Shape {}

  /**
   * A reference.
   *
   * @param type that of the value
   * @param sources several after a union
   * @param function what is wanted of the value, as an expression over a row with only that
   */
  record Deferred(DataType type, Set<FetchSource> sources, Expression function) implements Shape {
    Deferred(DataType type, Set<FetchSource> sources) {
      this(type, sources, new BoundReference(0, type, true));
    }

    /** Tells whether it is a string or a binary that is wanted as it is. */
    boolean isBytes() {
      return function instanceof BoundReference
          && (type instanceof BinaryType || type instanceof StringType);
    }
  }

  /** A struct, with references in some fields. */
  record Fields(List<Shape> fields) implements Shape {}

  /** An array. */
  record Elements(Shape element) implements Shape {}

  /** Returns the references, in the order in which they come. */
  default Stream<Deferred> deferred() {
    if (this instanceof Fields struct) {
      return struct.fields.stream().flatMap(Shape::deferred);
    }
    return this instanceof Elements array
        ? array.element.deferred()
        : this instanceof Deferred one ? Stream.of(one) : Stream.empty();
  }

  /** Tells whether any of its values may have a page to itself. */
  default boolean hasSeekableValues() {
    return deferred()
        .filter(Deferred::isBytes)
        .flatMap(each -> each.sources.stream())
        .anyMatch(source -> source.sizes().isSeekable());
  }

  /** Returns the shape of a column that has rows of both, or null if their references lie apart. */
  static @Nullable Shape union(Shape first, Shape second) {
    if (first instanceof Deferred one
        && second instanceof Deferred other
        && one.type.equals(other.type)) {
      return new Deferred(
          one.type,
          Stream.concat(one.sources.stream(), other.sources.stream())
              .collect(Collectors.toUnmodifiableSet()));
    }
    if (first instanceof Elements one && second instanceof Elements other) {
      Shape element = union(one.element, other.element);
      return element == null ? null : new Elements(element);
    }
    if (first instanceof Fields one && second instanceof Fields other) {
      List<Shape> fields = new ArrayList<>();
      for (int i = 0; i < one.fields.size(); i++) {
        Shape field = union(one.fields.get(i), other.fields.get(i));
        if (field == null) {
          return null;
        }
        fields.add(field);
      }
      return new Fields(fields);
    }
    return first instanceof Plain && first.equals(second) ? first : null;
  }
}
