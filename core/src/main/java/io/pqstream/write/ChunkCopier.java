package io.pqstream.write;

import io.pqstream.codec.StatedSizes;
import io.pqstream.format.ByteRange;
import io.pqstream.format.ByteSource;
import io.pqstream.format.ChunkMetadata;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Encoding;
import io.pqstream.format.Footer;
import io.pqstream.format.PageInfo;
import io.pqstream.format.PageLocations;
import io.pqstream.format.write.PageSummary;
import io.pqstream.io.FileSource;
import io.pqstream.io.ReadAhead;
import io.pqstream.memory.Account;
import io.pqstream.prune.RowRanges;
import io.pqstream.read.ReadContext;
import io.pqstream.read.StoredRows;
import io.pqstream.read.page.StoredBytes;
import io.pqstream.read.plan.ScanPlanner.PlannedGroup;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Brings rows of one stored chunk to a leaf of the output. A page of which all rows are wanted is
 * copied, if it is one that the writer might have made. The entries of the others are decoded.
 *
 * <p>A page's CRC covers only its body. So its header must agree with the offset index and with the
 * size that the body states, or else all the chunk's headers must add up to the footer's sizes.
 */
final class ChunkCopier {
  /** The heap that a parsed index takes for each of its bytes. */
  private static final int PARSED_BYTES_PER_BYTE = 24;

  /** Holds the header of any page that is worth copying, with its statistics. */
  private static final int USUAL_HEADER = 256;

  private final StoredChunk stored;
  private final ChunkMetadata chunk;
  private final Footer footer;
  private final FileSource file;
  private final ReadContext reading;
  private final ColumnWriter column;
  private final WriteContext context;
  private long bytesCopied;
  private boolean hasUnconfirmedHeader;

  ChunkCopier(
      StoredChunk stored,
      FileSource file,
      ReadContext reading,
      ColumnWriter column,
      WriteContext context) {
    this.stored = stored;
    this.chunk = stored.metadata;
    this.footer = stored.file.footer();
    this.file = file;
    this.reading = reading;
    this.column = column;
    this.context = context;
  }

  /** Returns the bytes of the pages that were copied. */
  long copy(RowRanges rows) throws IOException {
    try (Account indexes = new Account(reading.budget())) {
      IndexedPages pages = null;
      if (stored.isWorthCopying
          && column.ownPages().resemble(footer, stored.rowGroup, stored.leaf)) {
        indexes.charge(PARSED_BYTES_PER_BYTE * chunk.indexBytes());
        pages = IndexedPages.read(file, footer, stored.rowGroup, stored.leaf);
      }
      if (pages != null
          && !chunk.usesDictionary()
          && pages.locations().offset(0) == chunk.pages().start()) {
        copyPages(pages, rows);
      } else if (pages == null || !copyWithDictionary(pages, rows)) {
        decode(rows, pages == null ? readLocations() : pages.locations());
      }
      return bytesCopied;
    } catch (CorruptFileException e) {
      throw e.in("column " + stored.leaf).in("row group " + stored.rowGroup).in(file.name());
    }
  }

  private @Nullable PageLocations readLocations() throws IOException {
    return PageLocations.read(file, footer, stored.rowGroup, stored.leaf);
  }

  /** A dictionary serves a whole chunk, so this copies all of it, or nothing and returns false. */
  private boolean copyWithDictionary(IndexedPages pages, RowRanges rows) throws IOException {
    PageLocations locations = pages.locations();
    long start = chunk.pages().start();
    if (rows.rowCount() < stored.rowCount() || !column.isEmpty()) {
      return false;
    }
    try (ReadAhead ahead =
        readAhead(List.of(new ByteRange(start, locations.end(locations.size() - 1))))) {
      ByteSource lane = ahead.lane(0);
      PageInfo dictionary = header(lane, -1, start, locations.offset(0));
      if (dictionary.end() != locations.offset(0)
          || !column.ownPages().resembleDictionary(dictionary)) {
        return false;
      }
      PageSummary entries = new PageSummary(PageInfo.Kind.DICTIONARY);
      entries.encoding = dictionary.encoding();
      entries.dictionaryEntries = dictionary.valueCount();
      add(entries, dictionary, lane);
      for (int page = 0; page < locations.size(); page++) {
        PageInfo header = header(lane, page, locations);
        PageSummary summary = summarize(pages, page, header);
        if (summary == null) {
          return discard();
        }
        add(summary, header, lane);
      }
      return stored.headersAddUp() || discard();
    }
  }

  private boolean discard() throws IOException {
    column.discardChunk();
    bytesCopied = 0;
    return false;
  }

  private void copyPages(IndexedPages pages, RowRanges rows) throws IOException {
    PageLocations locations = pages.locations();
    int[] covered =
        IntStream.rangeClosed(
                locations.pageOf(rows.start(0)), locations.pageOf(rows.end(rows.size() - 1) - 1))
            .filter(page -> covers(rows, locations, page))
            .toArray();
    long done = 0;
    try (ReadAhead ahead =
        readAhead(
            Arrays.stream(covered)
                .mapToObj(page -> new ByteRange(locations.offset(page), locations.end(page)))
                .toList())) {
      for (int page : covered) {
        PageInfo header = header(ahead.lane(0), page, locations);
        PageSummary summary = summarize(pages, page, header);
        if (summary != null) {
          decode(rows.intersect(RowRanges.of(done, locations.firstRow(page))), locations);
          add(summary, header, ahead.lane(0));
          done = locations.firstRow(page + 1);
        }
      }
    }
    decode(rows.intersect(RowRanges.of(done, stored.rowCount())), locations);
    if (hasUnconfirmedHeader) {
      checkAllHeaders(locations);
    }
  }

  private static boolean covers(RowRanges rows, PageLocations locations, int page) {
    long first = locations.firstRow(page);
    int run = rows.runAfter(first);
    return run < rows.size()
        && rows.start(run) <= first
        && rows.end(run) >= locations.firstRow(page + 1);
  }

  private void checkAllHeaders(PageLocations locations) throws IOException {
    for (int page = 0; page < locations.size(); page++) {
      if (!stored.isCounted(page)) {
        header(file, page, locations);
      }
    }
    if (!stored.headersAddUp()) {
      throw new CorruptFileException(
          "the column is damaged: its page headers do not add up to the sizes in the footer");
    }
  }

  private PageInfo header(ByteSource lane, int page, PageLocations locations) throws IOException {
    return header(lane, page, locations.offset(page), locations.end(page));
  }

  private PageInfo header(ByteSource lane, int page, long offset, long end) throws IOException {
    PageInfo header =
        reading
            .pages()
            .headers()
            .read(lane, offset, Math.min(end, offset + USUAL_HEADER), footer.dataEnd());
    stored.count(page, offset, header);
    return header;
  }

  /** Returns null for a page that cannot be copied. */
  private @Nullable PageSummary summarize(IndexedPages pages, int page, PageInfo header) {
    boolean encodingFits =
        header.encoding() == Encoding.PLAIN
            ? !chunk.usesOnlyDictionary()
            : chunk.usesDictionary()
                && (header.encoding() == Encoding.PLAIN_DICTIONARY
                    || header.encoding() == Encoding.RLE_DICTIONARY);
    PageSummary summary =
        encodingFits && header.end() == pages.locations().end(page)
            ? pages.summarize(page, header, column.order())
            : null;
    return summary != null && column.ownPages().resemble(header, summary.rows) ? summary : null;
  }

  private void add(PageSummary summary, PageInfo header, ByteSource lane) throws IOException {
    OutputStream body = column.startStoredPage(summary, header);
    ByteSource passingOn =
        (position, bytes, offset, length) -> {
          lane.readFully(position, bytes, offset, length);
          body.write(bytes, offset, length);
        };
    long size =
        StatedSizes.read(
            chunk.codec(),
            new StoredBytes(passingOn, header, /* verify= */ true),
            header.uncompressedSize(),
            context.transferArray());
    if (size != StatedSizes.UNKNOWN && size != header.uncompressedSize()) {
      throw new CorruptFileException(
          "the page is damaged: it holds %s bytes, and its header says %s"
              .formatted(size, header.uncompressedSize()));
    }
    hasUnconfirmedHeader |= size == StatedSizes.UNKNOWN || stored.leaf.repetitionLevel() > 0;
    bytesCopied += header.compressedSize();
    context.enforceBudget();
  }

  private void decode(RowRanges rows, @Nullable PageLocations locations) throws IOException {
    if (rows.isEmpty()) {
      return;
    }
    PlannedGroup group =
        new PlannedGroup(stored.rowGroup, rows, Collections.singletonList(locations));
    try (StoredRows read =
        new StoredRows(reading, file, footer, List.of(stored.leaf), List.of(group))) {
      LeafCopier entries =
          new LeafCopier(
              stored.leaf, read.entries(stored.leaf), column.ownPages().leaf(), column.page());
      for (int count = read.next(); count > 0; count = read.next()) {
        entries.startBatch();
        for (int row = 0; row < count; row++) {
          entries.copyRow();
          if (column.isPageFull()) {
            column.finishPage();
          }
          context.enforceBudget();
        }
      }
    }
  }

  private ReadAhead readAhead(List<ByteRange> ranges) {
    ReadAhead ahead =
        file.readAhead(List.of(ranges), reading.shares(1).readAhead(), reading.budget());
    ahead.widen();
    return ahead;
  }
}
