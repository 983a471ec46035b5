package io.pqstream.read.bind;

import io.pqstream.format.SchemaNode;

/** The rule by which Spark tells the two-level lists of old writers from three-level ones. */
public final class LegacyLists {
  private LegacyLists() {}

  /** Tells whether the repeated field of a LIST is itself the element, and not its wrapper. */
  public static boolean isElement(SchemaNode repeated, SchemaNode list) {
    return repeated.children().size() != 1
        || repeated.name().equals("array")
        || repeated.name().equals(list.name() + "_tuple");
  }
}
