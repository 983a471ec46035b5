package io.pqstream.write;

import io.pqstream.format.SchemaNode;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/**
 * Columns of one row group that a scan need not decode, since the writer takes them from the file.
 */
public final class StoredGroup {
  /** A chunk, and the leaf of the output that it goes to. */
  record Leaf(StoredChunk chunk, SchemaNode target, Size size) {}

  private final BitSet columns;
  private final List<Leaf> leaves;
  private final long firstRow;
  private final long rowCount;
  private final Size size;
  private final boolean whole;

  StoredGroup(BitSet columns, List<Leaf> leaves, boolean whole) {
    StoredChunk any = leaves.get(0).chunk;
    this.columns = columns;
    this.leaves = leaves;
    this.firstRow = any.file.footer().firstRow(any.rowGroup);
    this.rowCount = any.rowCount();
    this.size = leaves.stream().map(Leaf::size).reduce(Size.NONE, Size::plus);
    this.whole = whole;
  }

  /** Tells whether a column of the output is among these. */
  public boolean has(int column) {
    return columns.get(column);
  }

  /** Tells whether it becomes a row group of its own, so that dictionaries can be copied too. */
  public boolean isWhole() {
    return whole;
  }

  long firstRow() {
    return firstRow;
  }

  long rowCount() {
    return rowCount;
  }

  Stream<SchemaNode> targets() {
    return leaves.stream().map(Leaf::target);
  }

  /** Returns what some of its rows add to the output's row group, which a whole one never ends. */
  Size sizeOf(long rows) {
    return whole ? Size.NONE : size.of(rows, rowCount);
  }

  /** Has the columns owe some rows of a batch, given what tells where in the file each is. */
  void owe(IntToLongFunction indexes, int from, int to, List<ColumnWriter> writers) {
    long first = indexes.applyAsLong(from);
    if (indexes.applyAsLong(to - 1) - first == to - 1 - from) {
      owe(first, first + to - from, writers);
    } else {
      owe(indexes, from, (from + to) >>> 1, writers);
      owe(indexes, (from + to) >>> 1, to, writers);
    }
  }

  /** Has the columns owe the rows of the file from {@code start} up to {@code end}. */
  void owe(long start, long end, List<ColumnWriter> writers) {
    long rows = whole ? 0 : end - start;
    for (Leaf leaf : leaves) {
      writers
          .get(leaf.target.leafIndex())
          .owe(leaf.chunk, start - firstRow, end - firstRow, leaf.size.of(rows, rowCount), rows);
    }
  }
}
