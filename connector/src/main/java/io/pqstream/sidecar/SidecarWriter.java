package io.pqstream.sidecar;

import io.pqstream.format.CompactReader;
import io.pqstream.format.Footer;
import io.pqstream.format.LittleEndian;
import io.pqstream.io.FileVersion;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;

/**
 * Builds a sidecar from the summaries of its files. Row groups wait in a temporary file, because
 * their number and rows come before them in the footer.
 */
final class SidecarWriter implements Closeable {
  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
  private static final int MOST_MISFITS_NAMED = 10;

  /** A distinct profile, and how its schema differs from the first, if it does. */
  private record Known(int index, @Nullable String difference) {}

  private final Path spool;
  private final OutputStream spooling;
  private final Map<ByteBuffer, Known> known = new HashMap<>();
  private final List<byte[]> profiles = new ArrayList<>();
  private final List<Manifest.Entry> files = new ArrayList<>();
  private final List<String> misfits = new ArrayList<>();
  private @Nullable String arrowSchema;
  private boolean sameWriter = true;
  private boolean sameOrders = true;

  SidecarWriter() throws IOException {
    this.spool = Files.createTempFile("pqstream-", ".sidecar");
    this.spooling = new BufferedOutputStream(Files.newOutputStream(spool), 1 << 16);
  }

  /** Adds a file. The first one gives the sidecar its schema. */
  void add(FileSummary file) throws IOException {
    Known profile =
        known.computeIfAbsent(ByteBuffer.wrap(file.profile), key -> learn(file.profile));
    if (profile.difference() != null) {
      misfits.add(file.name + " (" + profile.difference() + ")");
      return;
    }
    arrowSchema =
        files.isEmpty() || Objects.equals(arrowSchema, file.arrowSchema) ? file.arrowSchema : null;
    CRC32C crc = new CRC32C();
    crc.update(file.rowGroups);
    FileVersion version =
        new FileVersion(
            file.name, file.version.length(), file.version.modificationTime(), file.version.etag());
    files.add(
        new Manifest.Entry(
            version, profile.index(), file.rowGroupCount, file.rows, (int) crc.getValue()));
    spooling.write(file.rowGroups);
  }

  private Known learn(byte[] encoded) {
    profiles.add(encoded);
    Profile first = Profile.decode(profiles.get(0));
    Profile next = Profile.decode(encoded);
    FileMetaData one = first.footer().metadata();
    FileMetaData other = next.footer().metadata();
    sameWriter &= Objects.equals(one.getCreated_by(), other.getCreated_by());
    sameOrders &= Objects.equals(one.getColumn_orders(), other.getColumn_orders());
    return new Known(profiles.size() - 1, next.difference(first));
  }

  long rowGroups() {
    return files.stream().mapToLong(Manifest.Entry::rowGroups).sum();
  }

  /** Throws unless the files that were added can share a sidecar. */
  void requireOneSchema(String folder) throws IOException {
    if (!misfits.isEmpty()) {
      int named = Math.min(misfits.size(), MOST_MISFITS_NAMED);
      throw new IOException(
          "The files of "
              + folder
              + " cannot share a sidecar, which has one schema. These differ from "
              + files.get(0).version().path()
              + ": "
              + String.join("; ", misfits.subList(0, named))
              + (named < misfits.size() ? "; and " + (misfits.size() - named) + " more" : ""));
    }
  }

  void writeTo(OutputStream out) throws IOException {
    spooling.flush();
    byte[] header = Thrift.encode(header());
    int list = (int) SidecarLayout.findRowGroups(new CompactReader(header, 0, header.length));
    byte[] listHeader = Thrift.structListHeader(Math.toIntExact(rowGroups()));
    long length = header.length - 1 + listHeader.length + Files.size(spool);
    if (length > Integer.MAX_VALUE) {
      throw new IOException(
          "The sidecar would take " + length + " bytes, and a footer has at most 2 GiB");
    }
    out.write(MAGIC);
    out.write(header, 0, list);
    out.write(listHeader);
    Files.copy(spool, out);
    out.write(header, list + 1, header.length - list - 1);
    byte[] size = new byte[Integer.BYTES];
    LittleEndian.putInt(size, 0, (int) length);
    out.write(size);
    out.write(MAGIC);
  }

  /** Other readers apply the header to every file, so it keeps only what holds for all. */
  private FileMetaData header() throws IOException {
    Footer first = Profile.decode(profiles.get(0)).footer();
    long rows = files.stream().mapToLong(Manifest.Entry::rows).sum();
    FileMetaData header =
        new FileMetaData(
            first.metadata().getVersion(), first.metadata().getSchema(), rows, List.of());
    header.setCreated_by(sameWriter ? first.metadata().getCreated_by() : "pqstream");
    header.setColumn_orders(sameOrders ? first.metadata().getColumn_orders() : null);
    // Spark's reader infers from this file instead of the first data file, and must find the same.
    put(header, Footer.SPARK_SCHEMA_KEY, first.keyValue(Footer.SPARK_SCHEMA_KEY));
    put(header, FileSummary.ARROW_SCHEMA, arrowSchema);
    put(header, Manifest.KEY, new Manifest(profiles, files).encode());
    return header;
  }

  private static void put(FileMetaData header, String key, @Nullable String value) {
    if (value != null) {
      header.addToKey_value_metadata(new KeyValue(key).setValue(value));
    }
  }

  @Override
  public void close() throws IOException {
    try {
      spooling.close();
    } finally {
      Files.deleteIfExists(spool);
    }
  }
}
