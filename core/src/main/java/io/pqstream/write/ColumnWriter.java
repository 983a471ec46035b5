package io.pqstream.write;

import io.pqstream.crypto.ChunkSeals;
import io.pqstream.encoding.DictionaryEncoder;
import io.pqstream.encoding.PlainValues;
import io.pqstream.format.Codec;
import io.pqstream.format.PageInfo;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.ValueOrder;
import io.pqstream.format.write.BoundOrder;
import io.pqstream.format.write.ColumnLayout;
import io.pqstream.format.write.FileEncryption;
import io.pqstream.format.write.FileOutput;
import io.pqstream.format.write.FileTrailer;
import io.pqstream.format.write.PageSummary;
import io.pqstream.memory.Closeables;
import io.pqstream.memory.SpillArea;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the column chunks of one leaf. Its methods are called only between rows, so every page
 * holds whole rows.
 *
 * <p>A chunk starts with a dictionary. It gives it up for good when its first values do not repeat
 * enough, when the dictionary is full, or when the task needs the memory.
 */
final class ColumnWriter implements Closeable {
  /** The length prefixes and run headers that {@link OpenPage#size} leaves out. */
  private static final int PAGE_FRAMING = 32;

  /** The summaries of a chunk's pages are held together while its indexes are made. */
  static final int MOST_PAGES = Short.MAX_VALUE;

  /** A dictionary weighs less than a page: closing it costs more in file size than a short page. */
  private static final int DICTIONARY_DISCOUNT = 4;

  private final SchemaNode leaf;
  private final WriteOptions file;
  private final ColumnOptions options;
  private final WriteContext context;
  private final ColumnLayout layout;
  private final int pageLimit;
  private final OpenPage page;
  private final DictionaryEncoder dictionary;
  private final FinishedPages finished;
  private final OwedRows owed = new OwedRows();
  private final @Nullable BloomFilterWriter bloomFilter;
  private final @Nullable FileEncryption encryption;
  private int rowGroup;
  private @Nullable ColumnTotals totals;
  private boolean dictionaryOpen;
  private int pageCount;

  /** What the chunk takes in the file apart from its open page, as far as is known. */
  private long finishedSize;

  private long finishedDataSize;

  ColumnWriter(
      SchemaNode leaf,
      WriteOptions file,
      ColumnOptions options,
      WriteContext context,
      SpillArea spill,
      @Nullable FileEncryption encryption) {
    this.leaf = leaf;
    this.encryption = encryption;
    // parquet-java leaves the levels of a V2 page in the clear, Arrow encrypts them, and neither
    // reads the other's. All agree on V1.
    this.file = encryption != null && encryption.covers(leaf) ? file.withVersion1() : file;
    this.options = options;
    this.context = context;
    this.layout =
        new ColumnLayout(
            leaf,
            options.codec(),
            options.statistics(),
            options.sizeStatistics(),
            file.statisticsLength(),
            file.indexLength());
    this.pageLimit = Math.max(1, context.fitPage(file.pageSize()) - PAGE_FRAMING);
    this.page = new OpenPage(leaf, pageLimit, context.openMemory());
    this.dictionary =
        new DictionaryEncoder(
            leaf.fixedWidth(), context.fitDictionary(file.dictionarySize()), context.openMemory());
    this.finished = new FinishedPages(context.newBuffer(spill), context.newBuffer(spill));
    ColumnOptions.BloomFilter bloom = options.bloomFilter();
    this.bloomFilter =
        bloom == null || leaf.type() == PhysicalType.BOOLEAN
            ? null
            : new BloomFilterWriter(bloom, context, context.newBuffer(spill));
    startChunk();
  }

  OpenPage page() {
    return page;
  }

  /** Starts to add up the pages that are finished from now on. */
  ColumnTotals keepTotals(int boundBytes) {
    totals = new ColumnTotals(BoundOrder.of(leaf), boundBytes);
    return totals;
  }

  boolean isPageFull() {
    return page.room() <= 0 || rowsLeftInPage() <= 0;
  }

  int rowsLeftInPage() {
    return file.pageRows() - page.rows();
  }

  /** Returns how many rows can be added before the chunk might have too many pages. */
  long rowsLeftInChunk() {
    return hasTooManyPages()
        ? 1
        : page.isOwed() ? MOST_PAGES - pageCount - owed.pages() : Long.MAX_VALUE;
  }

  boolean hasTooManyPages() {
    return pageCount + owed.pages() >= MOST_PAGES;
  }

  /** Returns what the chunk would take in the file if its open parts were not compressed. */
  long bufferedSize() {
    return finishedSize + page.size() + owed.size().stored();
  }

  /** Returns what the chunk's entries take before they are encoded. */
  long dataSize() {
    return finishedDataSize + page.size() + owed.size().data();
  }

  /** Encodes and compresses the open page, if it has entries. */
  void finishPage() throws IOException {
    if (page.entries() == 0) {
      return;
    }
    finishedDataSize += page.size();
    PageSummary summary = summarize();
    if (totals != null) {
      totals.addPage(summary, page.distinctValues());
    }
    PageEncoder.Values values = encodeValues();
    PageEncoder.Levels levels = context.encoder().encodeLevels(page, file.version2(), summary);
    summary.encoding = values.encoding();
    context
        .assembler()
        .addDataPage(
            summary, levels, values.bytes(), file, options, seals(pageCount), finished.data);
    context.resetEncoder();
    pageCount++;
    if (!dictionaryOpen) {
      finished.passOn();
    }
    countFinished();
    if (page.size() > 2L * pageLimit) {
      page.release();
    } else {
      page.clear();
    }
  }

  BoundOrder order() {
    return layout.order();
  }

  boolean isEmpty() {
    return pageCount == 0 && page.entries() == 0;
  }

  OwnPages ownPages() {
    return new OwnPages(
        leaf, file, options, encryption != null || (totals != null && totals.keepsWholeBounds()));
  }

  /** Adds rows that stay in their file for now. See {@link OwedRows#add}. */
  void owe(StoredChunk chunk, long start, long end, Size size, long pages) {
    owed.add(chunk, start, end, size, pages);
    page.setOwed(true);
  }

  OwedRows owed() {
    return owed;
  }

  /** Takes the rows that are owed, so that others can follow them. */
  void settle(StoredReader reader) throws IOException {
    page.setOwed(false);
    for (OwedRows.Run run : owed.takeAll()) {
      reader.copy(run, this);
    }
    countFinished();
  }

  /**
   * Begins a page of another file, and returns where its body goes as it is compressed. No page
   * that is encoded later uses a dictionary.
   */
  OutputStream startStoredPage(PageSummary summary, PageInfo stored) throws IOException {
    finishPage();
    closeDictionary();
    byte[] header = PageAssembler.headerOfStored(summary, stored, file);
    boolean isDictionary = stored.kind() == PageInfo.Kind.DICTIONARY;
    if (!isDictionary) {
      pageCount++;
      finishedDataSize += Math.max(stored.uncompressedSize(), summary.valueBytes);
      if (totals != null) {
        totals.addStoredPage(summary);
      }
    }
    OutputStream target = finished.startStored(summary, isDictionary);
    target.write(header);
    return target;
  }

  /** Starts the chunk anew, which has nothing but stored pages. */
  void discardChunk() throws IOException {
    finished.close();
    startChunk();
  }

  /** Ranks this column among those that could give up memory: the heaviest goes first. */
  long weight() {
    return Math.max(page.retainedBytes(), dictionary.retainedBytes() / DICTIONARY_DISCOUNT);
  }

  /** Frees the open page or the dictionary, whichever weighs more. */
  void shrink() throws IOException {
    if (page.retainedBytes() == weight()) {
      finishPage();
      page.release();
    } else {
      closeDictionary();
    }
  }

  /** Writes the chunk and starts the next. Its indexes go to the trailer. */
  void writeChunk(FileOutput out, FileTrailer trailer, StoredReader reader, long rows)
      throws IOException {
    long chunkOffset = out.position();
    finished.startTurn(out);
    settle(reader);
    finishPage();
    page.release();
    closeDictionary();
    List<PageSummary> pages = finished.endTurn();
    if (pages.stream().mapToLong(each -> each.rows).sum() != rows) {
      throw new IllegalStateException("Column " + leaf + " lacks some of its " + rows + " rows");
    }
    trailer.addChunk(layout, chunkOffset, pages);
    if (totals != null) {
      totals.addStoredBytes(out.position() - chunkOffset);
    }
    rowGroup++;
    startChunk();
  }

  /** Writes the Bloom filter of the chunk that was just written, if the column has one. */
  void writeBloomFilter(FileOutput out, FileTrailer trailer) throws IOException {
    if (bloomFilter != null) {
      bloomFilter.writeTo(out, trailer, leaf);
    }
  }

  @Override
  public void close() throws IOException {
    page.release();
    dictionary.release();
    Closeables.closeAll(Arrays.<@Nullable Closeable>asList(finished, bloomFilter));
  }

  private void startChunk() {
    dictionaryOpen = options.dictionary() && leaf.type() != PhysicalType.BOOLEAN;
    pageCount = 0;
    finishedSize = 0;
    finishedDataSize = 0;
  }

  private PageAssembler.@Nullable Seals seals(int ordinal) {
    ChunkSeals chunk = encryption == null ? null : encryption.seals(rowGroup, leaf);
    return chunk == null
        ? null
        : new PageAssembler.Seals(chunk.pageHeader(ordinal), chunk.page(ordinal));
  }

  private PageSummary summarize() {
    PlainValues values = page.distinctValues();
    PageSummary summary =
        new PageSummary(file.version2() ? PageInfo.Kind.DATA_V2 : PageInfo.Kind.DATA_V1);
    summary.rows = page.rows();
    summary.entries = page.entries();
    summary.nulls = page.nulls();
    if (leaf.type() == PhysicalType.BYTE_ARRAY) {
      summary.valueBytes = page.plainSize() - (page.entries() - page.nulls()) * Integer.BYTES;
    }
    if (options.statistics() && summary.hasValues()) {
      int boundLength = Math.max(file.statisticsLength(), file.indexLength());
      BoundOrder order = layout.order();
      summary.range = PageRanges.of(values, order, boundLength);
      if (summary.range == null && order.values() == ValueOrder.FLOATING) {
        summary.nans = PageRanges.countNans(values);
      }
    }
    return summary;
  }

  private PageEncoder.Values encodeValues() throws IOException {
    if (dictionaryOpen) {
      PlainValues entries = dictionary.entries();
      int sizeBefore = entries.bytes().size();
      PageEncoder.Values ids = context.encoder().encodeIds(page, dictionary, file.version2());
      boolean firstValues = sizeBefore == 0 && page.entries() > page.nulls();
      if (ids != null && (!firstValues || paysOff(ids))) {
        addToBloomFilter(entries, sizeBefore);
        return ids;
      }
      if (firstValues) {
        entries.truncate(0, 0);
      }
      closeDictionary();
    }
    PlainValues values = page.values();
    addToBloomFilter(values, 0);
    return context.encoder().encodeValues(values, leaf.type(), file, sparkReadsDeltas());
  }

  /**
   * Tells whether Spark's vectorized reader would read the open page right in a delta encoding. It
   * has two faults, which both give wrong values and no error.
   */
  private boolean sparkReadsDeltas() {
    // It takes DELTA_BYTE_ARRAY from the start of an array that, without a codec, holds more.
    if (leaf.type() == PhysicalType.BYTE_ARRAY
        || leaf.type() == PhysicalType.FIXED_LEN_BYTE_ARRAY) {
      return options.codec() != Codec.UNCOMPRESSED;
    }
    // It loses its place in DELTA_BINARY_PACKED when a page index has it skip only nulls.
    return page.nulls() == 0;
  }

  private boolean paysOff(PageEncoder.Values ids) {
    return (long) dictionary.entries().bytes().size() + ids.bytes().size() < page.plainSize();
  }

  private void addToBloomFilter(PlainValues values, int position) throws IOException {
    if (bloomFilter != null) {
      bloomFilter.add(values, position);
    }
  }

  /** Ends the dictionary. Every page so far refers to it, even one of nulls alone. */
  private void closeDictionary() throws IOException {
    if (dictionaryOpen && pageCount > 0) {
      PlainValues entries = dictionary.entries();
      if (entries.count() == 0 && encryption != null && encryption.covers(leaf)) {
        // parquet-java refuses to decrypt an empty page, so this one gets an entry that no row
        // uses.
        int start = entries.add(entries.width());
        Arrays.fill(entries.bytes().array(), start, start + entries.width(), (byte) 0);
      }
      context
          .assembler()
          .addDictionaryPage(
              entries, file, options, seals(ChunkSeals.DICTIONARY), finished.dictionary);
    }
    dictionaryOpen = false;
    dictionary.release();
    countFinished();
  }

  private void countFinished() {
    finishedSize = finished.waitingBytes() + dictionary.entries().bytes().size();
    if (bloomFilter != null) {
      // Count a byte for each hash, or a column that compresses to nothing would never end its
      // row group, and its hashes would spill without limit.
      finishedSize += bloomFilter.pendingValues();
    }
  }
}
