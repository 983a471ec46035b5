package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.prune.RowGroupPruner;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * A sidecar as pyarrow, Dask and parquet-java write it. It does not say which version of a file it
 * saw, nor who wrote that, so it speaks by a heuristic: for files that are strictly older than it
 * and as long as its row groups imply, and only through statistics that no writer gets wrong.
 */
final class ForeignSidecar implements Sidecar {
  private final SidecarLayout layout;
  private final Profile profile;
  private final long modificationTime;
  private final long headerBytes;

  ForeignSidecar(SidecarLayout layout, FileVersion version) {
    this.layout = layout;
    this.profile = Profile.of(layout.header());
    this.modificationTime = version.modificationTime();
    this.headerBytes = version.length() - allRowGroups().length();
  }

  @Override
  public @Nullable Footer schemaOf(FileSource sidecar, String name, FileVersion listed)
      throws IOException {
    if (!isOlder(listed)) {
      return null;
    }
    ImpliedLength length = new ImpliedLength();
    try (ForwardWindow window = new ForwardWindow(sidecar, allRowGroups())) {
      for (int i = 0; i < layout.rowGroupCount(); i++) {
        byte[] bytes = SidecarLayout.read(window, layout.rowGroups(i, 1));
        RowGroup group = Thrift.decode(new RowGroup(), bytes);
        if (name.equals(fileOf(group))) {
          length.add(group, bytes.length);
        } else if (!length.isEmpty()) {
          break;
        }
      }
    }
    return fits(length, listed) ? profile.footer() : null;
  }

  @Override
  public Map<FileVersion, Verdict> judge(
      FileSource sidecar, Map<String, FileVersion> listing, Function<Footer, Predicate> filtersFor)
      throws IOException {
    Predicate predicate = profile.filters(filtersFor);
    Map<FileVersion, Verdict> verdicts = new HashMap<>();
    if (predicate.equals(Predicate.ALWAYS)) {
      return verdicts;
    }
    Map<FileVersion, ImpliedLength> lengths = new HashMap<>();
    try (ForwardWindow window = new ForwardWindow(sidecar, allRowGroups())) {
      for (int i = 0; i < layout.rowGroupCount(); i++) {
        byte[] bytes = SidecarLayout.read(window, layout.rowGroups(i, 1));
        RowGroup group = Thrift.decode(new RowGroup(), bytes);
        FileVersion listed = listing.get(fileOf(group));
        if (listed != null && isOlder(listed)) {
          Footer footer = profile.with(group, listed.length());
          verdicts
              .computeIfAbsent(listed, file -> new Verdict())
              .add(footer, RowGroupPruner.forAnyWriter(footer, predicate));
          lengths.computeIfAbsent(listed, file -> new ImpliedLength()).add(group, bytes.length);
        }
      }
    }
    lengths.forEach(
        (listed, length) -> {
          if (!fits(length, listed)) {
            verdicts.remove(listed);
          }
        });
    return verdicts;
  }

  private ByteRange allRowGroups() {
    return layout.rowGroups(0, layout.rowGroupCount());
  }

  private boolean isOlder(FileVersion listed) {
    // A store that gives one of the times in whole seconds leaves the order within a second open.
    long time = listed.modificationTime();
    return time > 0 && (time % 1000 == 0 ? time + 999 : time) < modificationTime;
  }

  private boolean fits(ImpliedLength length, FileVersion listed) {
    return length.admits(listed.length(), headerBytes, profile.footer().schema().leaves().size());
  }

  /** Returns the file that holds a row group, or an empty name unless all its chunks name one. */
  private static String fileOf(RowGroup group) {
    String name = group.getColumnsSize() == 0 ? null : group.getColumns().get(0).getFile_path();
    if (name == null) {
      return "";
    }
    for (ColumnChunk chunk : group.getColumns()) {
      // fastparquet may name the file in the first chunk alone.
      if (chunk.isSetFile_path() && !name.equals(chunk.getFile_path())) {
        return "";
      }
    }
    return name.startsWith("./") ? name.substring(2) : name;
  }
}
