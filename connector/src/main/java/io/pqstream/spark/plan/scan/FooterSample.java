package io.pqstream.spark.plan.scan;

import io.pqstream.chunk.Chunk;
import io.pqstream.chunk.DecodedSize;
import io.pqstream.chunk.TypicalPages;
import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.LRUMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sizes of a table's fields, from the footers of all its files, or of a few if it has many. */
public final class FooterSample {
  /** Of a table with more files than this, only the largest few and the last are read. */
  public static final int MOST_FILES = 8;

  private static final Logger LOG = LoggerFactory.getLogger(FooterSample.class);
  private static final int LARGEST_FILES = 3;
  private static final int MANY_FILES = 100;
  private static final int SMALL_FILE_BYTES = 256 << 10;
  private static final int SAMPLED_ROW_GROUPS = 8;
  private static final int MOST_ROW_GROUPS = 1024;
  private static final int MOST_REMEMBERED = 256;

  /**
   * A dictionary with more than this for each value of its chunk has entries that seldom repeat.
   */
  private static final int MOST_DICTIONARY_BYTES = 2;

  /** What walking past a page's header costs, as bytes. */
  private static final int HEADER_COST = 16 << 10;

  private static final Map<Object, FooterSample> RECENT =
      Collections.synchronizedMap(new LRUMap<>(MOST_REMEMBERED));

  /** Shows some files to a new sample. */
  @FunctionalInterface
  public interface Survey {
    void fill(FooterSample sample) throws IOException;
  }

  private static final class Sums {
    long decoded;
    double seekBytes;
    long largestPage;
    long limit;
    boolean hasDistinctValues;
  }

  private final Function<SchemaNode, String> names;
  private final Map<List<String>, Sums> fields = new HashMap<>();
  private long rows;
  private long stored;
  private boolean isComplete = true;

  private FooterSample(Function<SchemaNode, String> names) {
    this.names = names;
  }

  /**
   * Returns a sample that is kept for later queries. If a file cannot be read it shows nothing, and
   * the scan reports the fault.
   *
   * @param version changes when the table's files do
   * @param names gives the name by which {@link #sizes} is asked for a field
   */
  public static FooterSample of(Object version, Function<SchemaNode, String> names, Survey survey) {
    FooterSample known = RECENT.get(version);
    if (known != null) {
      return known;
    }
    FooterSample sample = new FooterSample(names);
    try {
      survey.fill(sample);
    } catch (IOException | RuntimeException e) {
      LOG.debug("Planning {} without the sizes of its columns", version, e);
      sample = new FooterSample(names);
      sample.missFiles();
      return sample;
    }
    RECENT.put(version, sample);
    return sample;
  }

  /** Returns the files to read. The largest hold most of the bytes, and late shards often grow. */
  public <F> List<F> choose(List<F> files, ToLongFunction<F> length) {
    if (files.size() <= MOST_FILES) {
      return files;
    }
    missFiles();
    // A sidecar may spare a query all but a few of these, which a sample would undo for little
    // gain.
    if (files.size() > MANY_FILES
        && files.stream().allMatch(file -> length.applyAsLong(file) < SMALL_FILE_BYTES)) {
      return List.of();
    }
    return Stream.concat(
            files.stream().sorted(Comparator.comparingLong(length).reversed()).limit(LARGEST_FILES),
            Stream.of(files.get(files.size() - 1)))
        .distinct()
        .toList();
  }

  /** Notes that the table has files that the sample is not shown. */
  public void missFiles() {
    isComplete = false;
  }

  public void add(Footer footer, FileSource file) throws IOException {
    int groups = footer.rowGroupCount();
    int step = (groups + SAMPLED_ROW_GROUPS - 1) / SAMPLED_ROW_GROUPS;
    isComplete &= groups <= MOST_ROW_GROUPS;
    List<List<Sums>> byLeaf = footer.schema().leaves().stream().map(this::sumsOver).toList();
    for (int group = 0; group < groups; group += groups <= MOST_ROW_GROUPS ? 1 : step) {
      boolean isSampled = group % step == 0 && footer.rowCount(group) > 0;
      if (isSampled) {
        rows += footer.rowCount(group);
        stored +=
            (long) ((double) file.length() * footer.rowCount(group) / footer.firstRow(groups));
      }
      for (SchemaNode leaf : footer.schema().leaves()) {
        if (footer.canDecrypt(group, leaf)) {
          add(footer, group, leaf, isSampled ? file : null, byLeaf.get(leaf.leafIndex()));
        }
      }
    }
  }

  /** Returns the sums of a leaf and of each field that holds it. */
  private List<Sums> sumsOver(SchemaNode leaf) {
    List<String> path = new ArrayList<>();
    for (SchemaNode node = leaf; node != null && node.parent() != null; node = node.parent()) {
      path.add(0, names.apply(node));
    }
    return IntStream.rangeClosed(1, path.size())
        .mapToObj(depth -> fields.computeIfAbsent(path.subList(0, depth), field -> new Sums()))
        .toList();
  }

  /** Without a file, notes only the limit. */
  private static void add(
      Footer footer, int group, SchemaNode leaf, @Nullable FileSource file, List<Sums> all)
      throws IOException {
    ChunkMetadata chunk = footer.chunk(group, leaf);
    // A list may repeat the entries of a dictionary, or be a run of one number.
    long limit =
        leaf.repetitionLevel() == 0
            ? chunk.uncompressedSize()
            : Math.max(DecodedSize.stated(chunk), Long.BYTES * chunk.valueCount());
    all.forEach(sums -> sums.limit = Math.max(sums.limit, limit));
    if (file == null) {
      return;
    }
    long decoded = DecodedSize.of(Chunk.of(footer, group, leaf, file), leaf);
    long page = pageBytes(chunk, leaf);
    for (Sums sums : all) {
      sums.decoded += decoded;
      sums.hasDistinctValues |=
          !chunk.usesOnlyDictionary()
              || chunk.dataStart() - chunk.pages().start()
                  > chunk.valueCount() * MOST_DICTIONARY_BYTES;
      sums.seekBytes += (double) footer.rowCount(group) * page / 2;
      sums.largestPage = Math.max(sums.largestPage, page);
    }
  }

  /**
   * Returns what lies before a chunk's least accessible value: all of it, unless the footer tells.
   */
  private static long pageBytes(ChunkMetadata chunk, SchemaNode leaf) {
    TypicalPages pages = TypicalPages.stated(chunk);
    boolean isIndexed = chunk.offsetIndex() != null;
    if (pages.dataPage() <= 0 || (leaf.repetitionLevel() > 0 && !isIndexed && !pages.allV2())) {
      return chunk.uncompressedSize();
    }
    double dictionary = (double) pages.dictionary() / Math.max(1, chunk.compressedSize());
    long headers = isIndexed ? 0 : HEADER_COST * (chunk.uncompressedSize() / pages.dataPage());
    return Math.min(
        chunk.uncompressedSize(),
        (long) (dictionary * chunk.uncompressedSize()) + pages.dataPage() + headers);
  }

  public boolean has(List<String> field) {
    return fields.containsKey(field);
  }

  public ValueSizes sizes(List<String> field) {
    Sums sums = fields.getOrDefault(field, new Sums());
    return new ValueSizes(
        rows,
        sums.decoded,
        stored,
        sums.seekBytes,
        sums.largestPage,
        isComplete ? sums.limit : Long.MAX_VALUE,
        sums.decoded > 0 && !sums.hasDistinctValues);
  }
}
