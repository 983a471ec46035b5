package io.pqstream.sidecar;

import io.pqstream.format.ByteRange;
import io.pqstream.format.ByteSource;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.prune.Predicate;
import io.pqstream.prune.RowGroupPruner;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A sidecar with a {@link Manifest}: it speaks for exactly the versions that it recorded. */
final class OwnSidecar implements Sidecar {
  private record Covered(Manifest.Entry entry, int firstRowGroup) {}

  private record Match(Covered covered, FileVersion listed) {}

  private final SidecarLayout layout;
  private final List<byte[]> profiles;
  private final @Nullable String arrowSchema;
  private final Map<String, Covered> files = new LinkedHashMap<>();

  OwnSidecar(SidecarLayout layout, Manifest manifest) {
    this.layout = layout;
    this.profiles = manifest.profiles();
    this.arrowSchema = Profile.of(layout.header()).footer().keyValue(FileSummary.ARROW_SCHEMA);
    long rowGroups = 0;
    for (Manifest.Entry entry : manifest.files()) {
      files.put(entry.version().path(), new Covered(entry, (int) rowGroups));
      rowGroups += entry.rowGroups();
    }
    if (rowGroups != layout.rowGroupCount()) {
      throw new CorruptFileException(
          "it has "
              + layout.rowGroupCount()
              + " row groups, and its list of files has "
              + rowGroups);
    }
  }

  @Override
  public @Nullable Footer schemaOf(FileSource sidecar, String name, FileVersion listed) {
    Covered file = files.get(name);
    return file != null && file.entry().describes(listed)
        ? Profile.decode(profiles.get(file.entry().profile())).footer()
        : null;
  }

  @Override
  public Map<FileVersion, Verdict> judge(
      FileSource sidecar, Map<String, FileVersion> listing, Function<Footer, Predicate> filtersFor)
      throws IOException {
    Map<Integer, Profile> decoded = new HashMap<>();
    Map<Integer, Predicate> predicates = new HashMap<>();
    Map<FileVersion, Verdict> verdicts = new HashMap<>();
    List<Match> matches = matches(listing);
    try (ForwardWindow window = window(sidecar, matches)) {
      for (Match match : matches) {
        int index = match.covered().entry().profile();
        Profile profile = decoded.computeIfAbsent(index, i -> Profile.decode(profiles.get(i)));
        Predicate predicate = predicates.computeIfAbsent(index, i -> profile.filters(filtersFor));
        if (!predicate.equals(Predicate.ALWAYS)) {
          Verdict verdict = new Verdict();
          readRowGroups(
              window,
              match.covered(),
              bytes -> {
                Footer footer =
                    profile.with(Thrift.decode(new RowGroup(), bytes), match.listed().length());
                verdict.add(footer, new RowGroupPruner(footer, predicate));
              });
          verdicts.put(match.listed(), verdict);
        }
      }
    }
    return verdicts;
  }

  /** Throws if what it says of the listed files is damaged. */
  void verify(FileSource sidecar, Map<String, FileVersion> listing) throws IOException {
    List<Match> matches = matches(listing);
    try (ForwardWindow window = window(sidecar, matches)) {
      for (Match match : matches) {
        readRowGroups(window, match.covered(), bytes -> {});
      }
    }
  }

  /** Returns whether the summary of a listed file can be taken from here. */
  boolean describes(String name, FileVersion listed) {
    Covered file = files.get(name);
    return file != null && file.entry().describes(listed);
  }

  /** Opens a window over the row groups of the listed files that it describes. */
  ForwardWindow window(FileSource sidecar, Map<String, FileVersion> listing) {
    return window(sidecar, matches(listing));
  }

  /** Returns the summary of a file that it {@link #describes}, as it was when first written. */
  FileSummary summary(ByteSource window, String name, FileVersion listed) throws IOException {
    Covered file = files.get(name);
    if (file == null) {
      throw new IllegalArgumentException(name + " is not covered");
    }
    ByteArrayOutputStream rowGroups = new ByteArrayOutputStream();
    readRowGroups(window, file, rowGroups::writeBytes);
    Manifest.Entry entry = file.entry();
    return new FileSummary(
        name,
        listed,
        profiles.get(entry.profile()),
        arrowSchema,
        rowGroups.toByteArray(),
        entry.rowGroups(),
        entry.rows());
  }

  private List<Match> matches(Map<String, FileVersion> listing) {
    return files.values().stream()
        .<Match>mapMulti(
            (file, matches) -> {
              FileVersion listed = listing.get(file.entry().version().path());
              if (listed != null && file.entry().describes(listed)) {
                matches.accept(new Match(file, listed));
              }
            })
        .toList();
  }

  private ForwardWindow window(FileSource sidecar, List<Match> matches) {
    if (matches.isEmpty()) {
      return new ForwardWindow(sidecar, new ByteRange(0, 0));
    }
    long start = range(matches.get(0).covered()).start();
    long end = range(matches.get(matches.size() - 1).covered()).end();
    return new ForwardWindow(sidecar, new ByteRange(start, end));
  }

  private ByteRange range(Covered file) {
    return layout.rowGroups(file.firstRowGroup(), file.entry().rowGroups());
  }

  private void readRowGroups(ByteSource window, Covered file, Consumer<byte[]> visitor)
      throws IOException {
    CRC32C crc = new CRC32C();
    for (int i = 0; i < file.entry().rowGroups(); i++) {
      byte[] bytes = SidecarLayout.read(window, layout.rowGroups(file.firstRowGroup() + i, 1));
      crc.update(bytes);
      visitor.accept(bytes);
    }
    if ((int) crc.getValue() != file.entry().checksum()) {
      throw new CorruptFileException(
          "checksum mismatch in the row groups of " + file.entry().version().path());
    }
  }
}
