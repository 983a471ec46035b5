package io.pqstream.format;

import io.pqstream.format.Annotation.Simple;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Finds columns without a single value, whose type in the file therefore means nothing. */
public final class NullColumns {
  private NullColumns() {}

  /** Tells whether a leaf's annotation, or the statistics of all its chunks, prove that. */
  public static boolean holdsOnlyNulls(Footer footer, SchemaNode leaf) {
    if (leaf.annotation() == Simple.NULL) {
      return true;
    }
    for (RowGroup group : footer.rowGroups()) {
      if (group.getNum_rows() > 0
          && !onlyNulls(group.getColumns().get(leaf.leafIndex()).getMeta_data())) {
        return false;
      }
    }
    return true;
  }

  private static boolean onlyNulls(@Nullable ColumnMetaData chunk) {
    return chunk != null
        && chunk.isSetStatistics()
        && chunk.getStatistics().isSetNull_count()
        && chunk.getStatistics().getNull_count() == chunk.getNum_values();
  }
}
