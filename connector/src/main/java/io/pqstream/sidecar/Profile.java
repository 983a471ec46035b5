package io.pqstream.sidecar;

import io.pqstream.format.Annotation;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.prune.Predicate;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What many files have in common, and what their statistics mean: a footer without row groups, so
 * the schema, the writer, the column orders and the keys that choose a calendar.
 */
record Profile(Footer footer) {
  private static final Logger LOG = LoggerFactory.getLogger(Profile.class);

  static Profile of(FileMetaData header) {
    return new Profile(new Footer(header, Footer.MAGIC_BYTES));
  }

  static Profile decode(byte[] bytes) {
    return of(Thrift.decode(new FileMetaData(), bytes));
  }

  /** Returns the footer of a file of {@code length} bytes, as if it had only this row group. */
  Footer with(RowGroup group, long length) {
    FileMetaData shared = footer.metadata();
    return new Footer(
        new FileMetaData(
                shared.getVersion(), shared.getSchema(), group.getNum_rows(), List.of(group))
            .setCreated_by(shared.getCreated_by())
            .setColumn_orders(shared.getColumn_orders())
            .setKey_value_metadata(shared.getKey_value_metadata()),
        length);
  }

  /** Translates filters. Files that do not suit the scan are kept, for their tasks to say why. */
  Predicate filters(Function<Footer, Predicate> filtersFor) {
    try {
      return filtersFor.apply(footer);
    } catch (RuntimeException e) {
      LOG.debug("Not pruning files whose schema does not suit the scan", e);
      return Predicate.ALWAYS;
    }
  }

  /** Says how two schemas first differ in meaning, or returns null if they do not. */
  @Nullable String difference(Profile other) {
    return difference(footer.schema().root(), other.footer.schema().root());
  }

  private static @Nullable String difference(SchemaNode mine, SchemaNode theirs) {
    List<SchemaNode> first = mine.children();
    List<SchemaNode> second = theirs.children();
    for (int i = 0; i < Math.max(first.size(), second.size()); i++) {
      String left = i < first.size() ? describe(first.get(i)) : "no further field";
      String right = i < second.size() ? describe(second.get(i)) : "no further field";
      String found =
          left.equals(right) ? difference(first.get(i), second.get(i)) : left + " against " + right;
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static String describe(SchemaNode node) {
    String type = node.isLeaf() ? node.type().name() : "group";
    boolean sized = type.startsWith("FIXED");
    Annotation annotation = node.annotation();
    // Some writers say that an integer is signed and as wide as its type; others leave it unsaid.
    boolean plain =
        annotation == Annotation.Simple.NONE
            || (node.isLeaf()
                && Objects.equals(annotation, new Annotation.Int(8 * node.fixedWidth(), true)));
    return (node.element().getRepetition_type() + " " + type).toLowerCase(Locale.ROOT)
        + (sized ? "(" + node.fixedWidth() + ") " : " ")
        + node
        + (plain ? "" : " (" + annotation + ")");
  }
}
