package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.prune.RowGroupPruner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
  /** Stands for the length of a file, which the sidecar does not give. */
  private static final long LONGER_THAN_ANY_FILE = 1L << 46;

  private record OlderFile(long sidecarTime, long shortest, long longest) implements Coverage {
    @Override
    public boolean describes(FileVersion listed) {
      // A store that gives one of the times in whole seconds leaves the order within a second open.
      long time = listed.modificationTime();
      boolean older = time > 0 && (time % 1000 == 0 ? time + 999 : time) < sidecarTime;
      return older && shortest <= listed.length() && listed.length() <= longest;
    }
  }

  private record Findings(ImpliedLength length, List<Verdict.Group> groups) {}

  private final SidecarLayout layout;
  private final Profile profile;
  private final List<List<String>> columns;
  private final long modificationTime;
  private final long headerBytes;

  ForeignSidecar(SidecarLayout layout, FileVersion version) {
    this.layout = layout;
    this.profile = Profile.of(layout.header());
    this.columns = profile.footer().schema().leaves().stream().map(SchemaNode::path).toList();
    this.modificationTime = version.modificationTime();
    this.headerBytes = version.length() - allRowGroups().length();
  }

  @Override
  public @Nullable Footer schemaOf(FileSource sidecar, String name, FileVersion listed)
      throws IOException {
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
    return !length.isEmpty() && coverage(length).describes(listed) ? profile.footer() : null;
  }

  @Override
  public Map<String, Verdict> judge(
      FileSource sidecar, Names wanted, Function<Footer, Predicate> filtersFor) throws IOException {
    Predicate predicate = profile.filters(filtersFor);
    if (predicate.equals(Predicate.ALWAYS)) {
      return Map.of();
    }
    Map<String, Findings> files = new HashMap<>();
    Set<String> misfits = new HashSet<>();
    try (ForwardWindow window = new ForwardWindow(sidecar, allRowGroups())) {
      for (int i = 0; i < layout.rowGroupCount(); i++) {
        byte[] bytes = SidecarLayout.read(window, layout.rowGroups(i, 1));
        RowGroup group = Thrift.decode(new RowGroup(), bytes);
        String name = fileOf(group);
        if (!followsSchema(group)) {
          misfits.add(name);
        } else if (wanted.include(name)) {
          Footer footer = profile.with(group, LONGER_THAN_ANY_FILE);
          Findings file =
              files.computeIfAbsent(
                  name, first -> new Findings(new ImpliedLength(), new ArrayList<>()));
          file.length().add(group, bytes.length);
          file.groups()
              .add(Verdict.Group.of(footer, RowGroupPruner.forAnyWriter(footer, predicate)));
        }
      }
    }
    files.keySet().removeAll(misfits);
    Map<String, Verdict> verdicts = new HashMap<>();
    files.forEach(
        (name, file) -> verdicts.put(name, new Verdict(coverage(file.length()), file.groups())));
    return verdicts;
  }

  private ByteRange allRowGroups() {
    return layout.rowGroups(0, layout.rowGroupCount());
  }

  private Coverage coverage(ImpliedLength length) {
    return new OlderFile(
        modificationTime, length.shortest(), length.longest(headerBytes, columns.size()));
  }

  /** parquet-java merges the files' schemas, and leaves each row group with its own columns. */
  private boolean followsSchema(RowGroup group) {
    return group.getColumns().stream()
        .map(chunk -> chunk.isSetMeta_data() ? chunk.getMeta_data().getPath_in_schema() : List.of())
        .toList()
        .equals(columns);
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
