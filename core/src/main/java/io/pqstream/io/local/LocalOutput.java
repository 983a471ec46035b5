package io.pqstream.io.local;

import io.pqstream.io.shim.HadoopInternals;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * A new file on a local disk, as Hadoop would leave it. Hadoop's own stream passes on 512 bytes at
 * a time, and without its native library it starts a process for each file's permissions.
 */
public final class LocalOutput extends OutputStream {
  private static final int SUMS_AT_ONCE = 4096;

  private final OutputStream data;
  private final OutputStream checksums;
  private final int chunkSize;
  private final CRC32 crc = new CRC32();
  private final ByteBuffer sums = ByteBuffer.allocate(SUMS_AT_ONCE);
  private int inChunk;

  private LocalOutput(OutputStream data, OutputStream checksums, int chunkSize) {
    this.data = data;
    this.checksums = checksums;
    this.chunkSize = chunkSize;
    sums.putInt(CrcFile.MAGIC).putInt(chunkSize);
  }

  /** Creates a file that must not exist, in any file system, with the folders above it. */
  public static FSDataOutputStream create(FileSystem fileSystem, org.apache.hadoop.fs.Path path)
      throws IOException {
    if (!(LocalFile.canBypass(fileSystem)
        && fileSystem instanceof LocalFileSystem local
        && HadoopInternals.writesChecksums(local)
        && FileSystems.getDefault().supportedFileAttributeViews().contains("posix"))) {
      return fileSystem.create(path, /* overwrite= */ false);
    }
    FsPermission mask = FsPermission.getUMask(local.getConf());
    Path file = local.pathToFile(path).toPath();
    Path beside = local.pathToFile(local.getChecksumFile(path)).toPath();
    createFolder(file.getParent(), mask);
    OutputStream data = create(file, mask);
    try {
      Files.deleteIfExists(beside);
      OutputStream checksums = create(beside, mask);
      return new FSDataOutputStream(new LocalOutput(data, checksums, local.getBytesPerSum()), null);
    } catch (IOException e) {
      data.close();
      throw e;
    }
  }

  private static void createFolder(@Nullable Path folder, FsPermission mask) throws IOException {
    if (folder != null && !Files.isDirectory(folder)) {
      createFolder(folder.getParent(), mask);
      permit(Files.createDirectories(folder), FsPermission.getDirDefault().applyUMask(mask));
    }
  }

  private static OutputStream create(Path file, FsPermission mask) throws IOException {
    OutputStream stream;
    try {
      stream = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      // Spark knows this one, and does not try the task again.
      throw new org.apache.hadoop.fs.FileAlreadyExistsException("File already exists: " + file);
    }
    try {
      permit(file, FsPermission.getFileDefault().applyUMask(mask));
    } catch (IOException e) {
      stream.close();
      throw e;
    }
    return stream;
  }

  private static void permit(Path path, FsPermission permission) throws IOException {
    Set<PosixFilePermission> wanted = PosixFilePermissions.fromString(permission.toString());
    if (!Files.getPosixFilePermissions(path).equals(wanted)) {
      Files.setPosixFilePermissions(path, wanted);
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    data.write(bytes, offset, length);
    for (int done = 0; done < length; ) {
      int step = Math.min(length - done, chunkSize - inChunk);
      crc.update(bytes, offset + done, step);
      done += step;
      inChunk += step;
      if (inChunk == chunkSize) {
        endChunk();
      }
    }
  }

  private void endChunk() throws IOException {
    if (!sums.hasRemaining()) {
      writeSums();
    }
    sums.putInt((int) crc.getValue());
    crc.reset();
    inChunk = 0;
  }

  private void writeSums() throws IOException {
    int length = sums.position();
    sums.clear();
    checksums.write(sums.array(), 0, length);
  }

  @Override
  public void close() throws IOException {
    try (data;
        checksums) {
      if (inChunk > 0) {
        endChunk();
      }
      writeSums();
    }
  }
}
