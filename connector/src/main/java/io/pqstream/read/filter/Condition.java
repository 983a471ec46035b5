package io.pqstream.read.filter;

import io.pqstream.prune.ValueSet;
import io.pqstream.spark.filter.Literals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * What every row that passes a filter meets, in the values that Spark sees. It has no NOT and no
 * third truth value, and says all that it can about one column in one {@link Member}.
 */
public sealed interface Condition {
  /** Stands for whatever is not understood. */
  Condition ANYTHING = new All(List.of());

  /** The column has one of {@code values}, as {@link Literals} numbers them, or a wanted null. */
  record Member(List<String> column, ValueSet values, boolean nulls) implements Condition {}

  /** The column is a string that has {@code part} (at its end), or lacks it if {@code negated}. */
  record Substring(List<String> column, String part, boolean atEnd, boolean negated)
      implements Condition {}

  /** All parts hold. */
  record All(List<Condition> parts) implements Condition {}

  /** At least one part holds. */
  record Any(List<Condition> parts) implements Condition {}

  static Condition all(List<Condition> parts) {
    List<Condition> flat = new ArrayList<>();
    parts.forEach(part -> flat.addAll(part instanceof All all ? all.parts() : List.of(part)));
    List<Condition> fused =
        fuse(
            flat,
            (a, b) ->
                new Member(a.column(), a.values().intersect(b.values()), a.nulls() && b.nulls()));
    return fused.size() == 1 ? fused.get(0) : new All(fused);
  }

  static Condition any(List<Condition> parts) {
    if (parts.contains(ANYTHING)) {
      return ANYTHING;
    }
    List<Condition> flat = new ArrayList<>();
    parts.forEach(part -> flat.addAll(part instanceof Any any ? any.parts() : List.of(part)));
    List<Condition> fused =
        fuse(
            flat,
            (a, b) -> new Member(a.column(), a.values().union(b.values()), a.nulls() || b.nulls()));
    return fused.size() == 1 ? fused.get(0) : new Any(fused);
  }

  /** Returns one member for each column, and then the other parts, which cost more to test. */
  private static List<Condition> fuse(List<Condition> parts, BinaryOperator<Member> join) {
    Map<List<String>, Member> members = new LinkedHashMap<>();
    List<Condition> others = new ArrayList<>();
    for (Condition part : parts) {
      if (part instanceof Member member) {
        members.merge(member.column(), member, join);
      } else {
        others.add(part);
      }
    }
    others.addAll(0, members.values());
    return others;
  }
}
