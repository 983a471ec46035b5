package io.pqstream.read;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import io.pqstream.io.ReadAhead;
import io.pqstream.prune.PageLocations;
import io.pqstream.prune.RowRanges;
import io.pqstream.read.ScanPlanner.PlannedGroup;
import io.pqstream.read.page.Chunk;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;

/**
 * Announces the bytes that a plan needs, and hands each leaf its chunks.
 *
 * <p>Each leaf has a lane that runs through all the planned row groups. A leaf with a large
 * dictionary has a second, since it may read the dictionary and the data side by side.
 */
final class ChunkFetcher implements Closeable {
  /** How far the pages of some rows may lie from where an even spread would put them. */
  private static final long ESTIMATE_SLACK = 2L << 20;

  private final Footer footer;
  private final List<SchemaNode> leaves;
  private final int[] dictionaryLanes;
  private final ReadAhead readAhead;

  ChunkFetcher(
      ReadContext context,
      BudgetShares shares,
      FileSource file,
      Footer footer,
      List<SchemaNode> leaves,
      List<PlannedGroup> plan) {
    this.footer = footer;
    this.leaves = leaves;
    this.dictionaryLanes = new int[leaves.size()];
    List<List<ByteRange>> lanes = new ArrayList<>();
    leaves.forEach(leaf -> lanes.add(new ArrayList<>()));
    for (int leaf = 0; leaf < leaves.size(); leaf++) {
      dictionaryLanes[leaf] = leaf;
      if (largestDictionary(plan, leaf) > context.pages().largestResidentPage()) {
        dictionaryLanes[leaf] = lanes.size();
        lanes.add(new ArrayList<>());
      }
      for (PlannedGroup group : plan) {
        announce(group, leaf, lanes.get(dictionaryLanes[leaf]), lanes.get(leaf));
      }
    }
    this.readAhead = file.readAhead(lanes, shares.readAhead(), context.budget());
  }

  /** See {@link ReadAhead#widen}. */
  void widen() {
    readAhead.widen();
  }

  Chunk chunk(PlannedGroup group, int leaf) {
    ColumnMetaData metadata = footer.chunk(group.index(), leaves.get(leaf));
    ByteRange range = footer.pages(metadata);
    boolean hasDictionary = dataStart(metadata, range) > range.start();
    return new Chunk(
        metadata,
        rowCount(group),
        range,
        footer.dataEnd(),
        group.locations().get(leaf),
        readAhead.lane(leaf),
        readAhead.lane(hasDictionary ? dictionaryLanes[leaf] : leaf));
  }

  private long largestDictionary(List<PlannedGroup> plan, int leaf) {
    long largest = 0;
    for (PlannedGroup group : plan) {
      ColumnMetaData metadata = footer.chunk(group.index(), leaves.get(leaf));
      ByteRange range = footer.pages(metadata);
      largest = Math.max(largest, dataStart(metadata, range) - range.start());
    }
    return largest;
  }

  private void announce(
      PlannedGroup group, int leaf, List<ByteRange> dictionaries, List<ByteRange> data) {
    ColumnMetaData metadata = footer.chunk(group.index(), leaves.get(leaf));
    ByteRange range = footer.pages(metadata);
    long dataStart = dataStart(metadata, range);
    add(dictionaries, range.start(), dataStart);
    PageLocations locations = group.locations().get(leaf);
    RowRanges rows = group.rows();
    if (locations == null) {
      double bytesOfARow = (double) (range.end() - dataStart) / rowCount(group);
      long before = (long) (bytesOfARow * rows.start(0));
      long after = (long) (bytesOfARow * (rowCount(group) - rows.end(rows.size() - 1)));
      add(
          data,
          dataStart + Math.max(0, before - ESTIMATE_SLACK),
          range.end() - Math.max(0, after - ESTIMATE_SLACK));
      return;
    }
    add(data, dataStart, locations.offset(0));
    for (int page = 0; page < locations.size(); page++) {
      if (rows.overlaps(locations.firstRow(page), locations.firstRow(page + 1))) {
        add(data, locations.offset(page), locations.end(page));
      }
    }
  }

  private long rowCount(PlannedGroup group) {
    return footer.rowGroups().get(group.index()).getNum_rows();
  }

  private static long dataStart(ColumnMetaData metadata, ByteRange range) {
    return Math.max(range.start(), Math.min(range.end(), metadata.getData_page_offset()));
  }

  /** Adds a range to a lane, joined to the last where they touch. */
  private static void add(List<ByteRange> lane, long start, long end) {
    if (start < end) {
      boolean touches = !lane.isEmpty() && lane.get(lane.size() - 1).end() == start;
      lane.add(new ByteRange(touches ? lane.remove(lane.size() - 1).start() : start, end));
    }
  }

  @Override
  public void close() throws IOException {
    readAhead.close();
  }
}
