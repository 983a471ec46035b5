package io.pqstream.format.write;

import io.pqstream.format.Codec;
import io.pqstream.format.SchemaNode;

/**
 * What the footer and the page indexes say of each chunk of a leaf.
 *
 * @param statistics whether they have statistics and a column index
 * @param sizeStatistics whether they have level histograms and the sizes of byte arrays
 * @param statisticsLength the longest bound in a chunk's statistics
 * @param indexLength the longest bound in a column index
 */
public record ColumnLayout(
    SchemaNode leaf,
    Codec codec,
    boolean statistics,
    boolean sizeStatistics,
    int statisticsLength,
    int indexLength) {
  public BoundOrder order() {
    return BoundOrder.of(leaf);
  }
}
