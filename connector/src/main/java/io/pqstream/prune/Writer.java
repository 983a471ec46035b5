package io.pqstream.prune;

import io.pqstream.format.Footer;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The program that gathered a file's statistics, and what it is known to get wrong or right.
 *
 * @param name in lower case; empty if the file does not say
 * @param version a thousand times the major version plus the minor one; 0 if the file does not say
 */
record Writer(String name, int version) {
  static final Writer UNKNOWN = new Writer("", 0);

  private static final String JAVA = "parquet-mr";
  private static final Pattern CREATED_BY =
      Pattern.compile("(.{1,100}?) version v?(\\d{1,4})(?:\\.(\\d{1,3}))?");

  static Writer of(Footer footer) {
    // parquet-java's rewriter copies statistics under its own name, and notes whose they were.
    String original = footer.keyValue("original.created.by");
    String createdBy = original != null ? original : footer.metadata().getCreated_by();
    if (createdBy == null || createdBy.contains("\n")) {
      return UNKNOWN;
    }
    String text = createdBy.strip().toLowerCase(Locale.ROOT);
    Matcher parts = CREATED_BY.matcher(text);
    if (!parts.lookingAt()) {
      return new Writer(text.split(" ", 2)[0], 0);
    }
    int minor = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
    return new Writer(parts.group(1), 1000 * Integer.parseInt(parts.group(2)) + minor);
  }

  /** Before 1.8 parquet-java kept bounds in buffers that it reused, and often left out its name. */
  boolean mayGarbleBinaryBounds() {
    return name.isEmpty() || (name.equals(JAVA) && version < 1_008);
  }

  /**
   * Arrow's C++ writer compared all as signed before 1.3. Binary decimals were misordered by it
   * before 4, and by Polars and the Rust and Go writers in ways that leave plausible bounds, so
   * they are believed only of the writers that are known to be right.
   */
  boolean misorders(ValueOrder order) {
    return switch (order) {
      case UNSIGNED, BYTES -> isArrowBefore(1_003);
      case BIG_ENDIAN -> isArrowBefore(4_000) || !(isJavaArrowOrOurs() || name.equals("duckdb"));
      default -> false;
    };
  }

  /**
   * Tells whether the bounds of a chunk may leave out some of its values. Polars leaves out every
   * page that has a NaN, and the arrow2 crate, which it used at first, could miss the maximum.
   */
  boolean mayMissValues(SchemaNode leaf, boolean hasDictionary) {
    return name.equals("arrow2")
        || (name.startsWith("polars") && ValueOrder.of(leaf) == ValueOrder.FLOATING)
        || (hasDictionary && mayMissBatches(leaf));
  }

  /** Arrow before 11 gathered statistics from only the first batch of a dictionary array. */
  private boolean mayMissBatches(SchemaNode leaf) {
    return leaf.type() == PhysicalType.BYTE_ARRAY && isArrowBefore(11_000);
  }

  /** DuckDB used the format's order for strings long before its footers said so. */
  boolean ordersStringsUnannounced() {
    return name.equals("duckdb");
  }

  /** The bounds of a pandas categorical, fastparquet's only dictionary, follow its own order. */
  boolean misordersDictionaries() {
    return name.startsWith("fastparquet");
  }

  /** These versions rank NaN highest, so any other maximum shows that there is no NaN. */
  boolean ranksNaNHighest() {
    return name.equals(JAVA) && version >= 1_010 && version <= 1_016;
  }

  /**
   * Tells whether a null count of zero means that a leaf has no null. Arrow before 6 gave zero for
   * dictionary arrays, and not every writer counts the rows in which an enclosing struct is null.
   */
  boolean countsEveryNull(SchemaNode leaf) {
    SchemaNode parent = leaf.parent();
    if (name.isEmpty() || isArrowBefore(6_000) || mayMissBatches(leaf)) {
      return false;
    }
    return parent == null || parent.definitionLevel() == 0 || isJavaArrowOrOurs();
  }

  private boolean isJavaArrowOrOurs() {
    return name.equals(JAVA) || name.equals("parquet-cpp-arrow") || name.endsWith("pqstream");
  }

  private boolean isArrowBefore(int fixed) {
    return name.startsWith("parquet-cpp") && version < fixed;
  }
}
