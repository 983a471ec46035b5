package io.pqstream.write;

import io.pqstream.chunk.Chunk;
import io.pqstream.chunk.DecodedSize;
import io.pqstream.format.Annotation;
import io.pqstream.format.ByteRange;
import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.PageHeaderReader;
import io.pqstream.format.PageInfo;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import io.pqstream.prune.TrustedStatistics;
import io.pqstream.read.BoundRequest;
import io.pqstream.read.type.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides from a footer which columns of a row group go to a file as they are stored. That is only
 * where the result is a file that the writer might have made of their values.
 *
 * @param source the file that is read, while it is open
 */
public record CopyRules(FileLayout layout, StoredFile file, FileSource source) {
  /** A row group below this part of the size asked for is encoded again, to be merged. */
  private static final int SMALLEST_PART = 16;

  /** Under a filter, a page of more rows than this is unlikely to keep them all. */
  private static final int FEW_ROWS = 4;

  /** A leaf that is read and the one that is written, which store values alike. */
  record Pair(SchemaNode from, SchemaNode to) {}

  /**
   * The columns that a write passes on from a scan.
   *
   * @param root the columns of the file that is written
   * @param outputs for each requested column that is written unchanged, its place among those
   * @param keepsOldDates whether that file stores dates and instants before 1900 unchanged
   */
  public record Passing(Field root, Map<Integer, Integer> outputs, boolean keepsOldDates) {}

  /**
   * Returns the columns to copy from a row group that is scanned, or null if there is none.
   *
   * @param allRows whether every row of the group will be written
   */
  public @Nullable StoredGroup choose(
      int rowGroup, BoundRequest request, Passing passing, boolean allRows) throws IOException {
    TimeRules times = request.request().timeRules();
    Map<Integer, List<Pair>> alike = new TreeMap<>();
    for (Map.Entry<Integer, Integer> column : passing.outputs.entrySet()) {
      List<Pair> pairs = new ArrayList<>();
      if (LeafPairs.match(
              request.projection().fields().get(column.getKey()),
              passing.root.children().get(column.getValue()),
              pairs)
          && pairs.stream()
              .allMatch(pair -> keepsCalendar(rowGroup, pair.from, times, passing.keepsOldDates))) {
        alike.put(column.getValue(), pairs);
      }
    }
    return choose(rowGroup, alike, allRows, /* isRewrite= */ false);
  }

  /**
   * Returns all the columns of a row group, for a file of the same schema and no other rows than
   * this file's. Returns null if no page of it would be copied.
   */
  public @Nullable StoredGroup chooseAll(int rowGroup) throws IOException {
    List<SchemaNode> targets = layout.template().schema().leaves();
    Map<Integer, List<Pair>> all = new TreeMap<>();
    for (SchemaNode leaf : file.footer().schema().leaves()) {
      all.put(all.size(), List.of(new Pair(leaf, targets.get(leaf.leafIndex()))));
    }
    return choose(rowGroup, all, /* allRows= */ true, /* isRewrite= */ true);
  }

  private @Nullable StoredGroup choose(
      int rowGroup, Map<Integer, List<Pair>> alike, boolean allRows, boolean isRewrite)
      throws IOException {
    Footer footer = file.footer();
    List<Pair> all = alike.values().stream().flatMap(List::stream).toList();
    List<Pair> copyable = all.stream().filter(pair -> isCopyable(rowGroup, pair)).toList();
    if (copyable.isEmpty() || !hasChecksums(rowGroup, copyable.get(0).from)) {
      return null;
    }
    Map<Pair, Size> sizes = new HashMap<>();
    for (Pair pair : all) {
      sizes.put(pair, sizeOf(rowGroup, pair.from));
    }
    boolean whole =
        allRows
            && footer.rowCount(rowGroup) <= layout.options().rowGroupRows()
            && makesRowGroup(
                sizes.values().stream().reduce(Size.NONE, Size::plus),
                /* mayBeSmall= */ isRewrite && footer.rowGroupCount() == 1);
    Set<Pair> candidates = Set.copyOf(copyable);
    BitSet columns = new BitSet();
    List<StoredGroup.Leaf> leaves = new ArrayList<>();
    for (Map.Entry<Integer, List<Pair>> column : alike.entrySet()) {
      List<Pair> pairs = column.getValue();
      List<Pair> copied =
          whole && candidates.containsAll(pairs)
              ? pairs
              : pairs.stream()
                  .filter(candidates::contains)
                  .filter(pair -> hasLargeValues(rowGroup, pair.from, allRows))
                  .toList();
      for (Pair pair : copied.isEmpty() && !isRewrite ? List.<Pair>of() : pairs) {
        StoredChunk chunk = new StoredChunk(file, rowGroup, pair.from, copied.contains(pair));
        if (!whole && !chunk.isWorthCopying && !isCheapToEnter(chunk.metadata)) {
          return null;
        }
        columns.set(column.getKey());
        leaves.add(new StoredGroup.Leaf(chunk, pair.to, Objects.requireNonNull(sizes.get(pair))));
      }
    }
    return leaves.stream().anyMatch(leaf -> leaf.chunk().isWorthCopying)
        ? new StoredGroup(columns, leaves, whole)
        : null;
  }

  private Size sizeOf(int rowGroup, SchemaNode leaf) throws IOException {
    ChunkMetadata chunk = file.footer().chunk(rowGroup, leaf);
    return new Size(
        chunk.compressedSize(),
        layout.options().rowGroupDataSize() == Long.MAX_VALUE
            ? 0
            : DecodedSize.of(Chunk.of(file.footer(), rowGroup, leaf, source), leaf));
  }

  private boolean makesRowGroup(Size size, boolean mayBeSmall) {
    WriteOptions options = layout.options();
    return OwnPages.isAbout(size.stored(), options.rowGroupSize())
        && OwnPages.isAbout(size.data(), options.rowGroupDataSize())
        && (mayBeSmall
            || size.stored() >= options.rowGroupSize() / SMALLEST_PART
            || size.data() >= options.rowGroupDataSize() / SMALLEST_PART);
  }

  /** A leaf that is decoded is entered again for each row group of the output. */
  private boolean isCheapToEnter(ChunkMetadata chunk) {
    long pages = chunk.offsetIndex() == null ? 1 : chunk.pageCount(PageInfo.Kind.DATA_V1);
    return chunk.uncompressedSize() / (chunk.usesDictionary() ? 1 : Math.max(1, pages))
        <= WriteOptions.DEFAULT.rowGroupSize() / SMALLEST_PART;
  }

  private boolean isCopyable(int rowGroup, Pair pair) {
    ColumnOptions column = layout.columns().get(pair.to.leafIndex());
    return new OwnPages(pair.to, layout.options(), column, /* needsValues= */ false)
        .resemble(file.footer(), rowGroup, pair.from);
  }

  private boolean hasLargeValues(int rowGroup, SchemaNode leaf, boolean allRows) {
    ChunkMetadata chunk = file.footer().chunk(rowGroup, leaf);
    long rows = file.footer().rowCount(rowGroup);
    return !chunk.usesDictionary()
        && chunk.uncompressedSize() / rows >= DecodedSize.LARGE_ROW
        && (allRows || rows <= FEW_ROWS * chunk.pageCount(PageInfo.Kind.DATA_V1));
  }

  /** Tells whether reading a leaf and writing it again would leave every value as it is stored. */
  private boolean keepsCalendar(
      int rowGroup, SchemaNode leaf, TimeRules rules, boolean keepsOldDates) {
    boolean unchanged;
    if (leaf.type() == PhysicalType.INT96) {
      return keepsOldDates && rules.firstUnchangedInt96Micros() == Long.MIN_VALUE;
    } else if (leaf.annotation() == Annotation.Simple.DATE) {
      unchanged = rules.firstUnchangedDay() == Integer.MIN_VALUE;
    } else if (leaf.annotation() instanceof Annotation.Timestamp) {
      unchanged = rules.firstUnchangedMicros() == Long.MIN_VALUE;
    } else {
      return true;
    }
    return (keepsOldDates && unchanged)
        || new TrustedStatistics(file.footer(), false).isAfterCalendarChange(rowGroup, leaf);
  }

  /** Only its CRC shows that a page is sound without decoding it. Writers give all one, or none. */
  private boolean hasChecksums(int rowGroup, SchemaNode leaf) throws IOException {
    ByteRange pages = file.footer().chunk(rowGroup, leaf).pages();
    try {
      return new PageHeaderReader()
              .read(source, pages.start(), pages.end(), file.footer().dataEnd())
              .crc()
          != PageInfo.NO_CRC;
    } catch (CorruptFileException e) {
      // The scan reports the fault, with its place.
      return false;
    }
  }
}
