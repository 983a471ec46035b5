package io.pqstream.write;

import io.pqstream.chunk.DecodedSize;
import io.pqstream.crypto.ReadKeys;
import io.pqstream.format.Footer;
import io.pqstream.format.PageLocations;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import io.pqstream.io.ListedFile;
import io.pqstream.io.open.FileSources;
import io.pqstream.read.ScanRequest;
import io.pqstream.read.bind.Field.Primitive;
import io.pqstream.read.bind.Field.Struct;
import io.pqstream.read.convert.Conversion;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the large values of one leaf of a file that have a page to themselves. */
public final class LonePages {
  private record Indexed(StoredChunk chunk, @Nullable PageLocations pages) {}

  private final StoredFile file;
  private final SchemaNode leaf;
  private final Map<Integer, Indexed> groups = new HashMap<>();

  private LonePages(StoredFile file, SchemaNode leaf) {
    this.file = file;
    this.leaf = leaf;
  }

  /**
   * Returns null unless the first column of a request is a byte array that is read as it is stored,
   * or a struct of one. So it does for a file that is encrypted or cannot be read, which is left to
   * an ordinary read.
   */
  public static @Nullable LonePages in(
      FileSources sources, StoredFile.Opener opener, Function<Footer, ScanRequest> request) {
    try (FileSource source = opener.open()) {
      Footer footer = sources.footer(source, ReadKeys.none(source.name()));
      if (source instanceof ListedFile listed) {
        listed.confirmFooter();
      }
      return of(
          new StoredFile(footer, opener),
          request.apply(footer).bind(footer).projection().fields().get(0));
    } catch (IOException | RuntimeException leftToTheRead) {
      return null;
    }
  }

  private static @Nullable LonePages of(StoredFile file, io.pqstream.read.bind.Field column) {
    if (column instanceof Struct struct && struct.children().size() == 1) {
      return of(file, struct.children().get(0));
    }
    return column instanceof Primitive bytes
            && bytes.node().type() == PhysicalType.BYTE_ARRAY
            && bytes.conversion() == Conversion.ToBinaries.SAME
            && file.footer().decryption() == null
        ? new LonePages(file, bytes.node())
        : null;
  }

  /** Returns null for a row of the file whose value is small, or shares its page. */
  public @Nullable StoredValue at(long row) throws IOException {
    Footer footer = file.footer();
    int rowGroup = footer.rowGroupOf(row);
    Indexed group = rowGroup == footer.rowGroupCount() ? null : indexed(rowGroup);
    PageLocations pages = group == null ? null : group.pages;
    if (group == null || pages == null) {
      return null;
    }
    long inGroup = row - footer.firstRow(rowGroup);
    int page = pages.pageOf(inGroup);
    long stored = pages.end(page) - pages.offset(page);
    Size size = new Size(stored, Math.max(stored, pages.valueBytes(page)));
    // The writer may read the chunk's indexes anew for each value.
    return pages.firstRow(page + 1) - pages.firstRow(page) == 1
            && size.data() >= Math.max(DecodedSize.LARGE_ROW, group.chunk.metadata.indexBytes())
        ? new StoredValue(group.chunk, inGroup, size)
        : null;
  }

  private Indexed indexed(int rowGroup) throws IOException {
    Indexed group = groups.get(rowGroup);
    if (group == null) {
      StoredChunk chunk = new StoredChunk(file, rowGroup, leaf, /* isWorthCopying= */ true);
      try (FileSource source = file.opener().open()) {
        group =
            new Indexed(
                chunk,
                chunk.metadata.usesDictionary()
                    ? null
                    : PageLocations.read(source, file.footer(), rowGroup, leaf));
      }
      groups.put(rowGroup, group);
    }
    return group;
  }
}
