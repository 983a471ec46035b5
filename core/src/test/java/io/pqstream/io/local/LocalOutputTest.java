package io.pqstream.io.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.LocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A local file is the one that Hadoop's own stream leaves. */
class LocalOutputTest {
  private final Configuration settings = new Configuration();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "0, 512, 022",
    "511, 512, 077",
    "1024, 512, 002",
    "523264, 512, 027",
    "1200001, 100, 000"
  })
  void bytesChecksumsAndPermissions(int length, int chunk, String umask) throws IOException {
    settings.set("fs.permissions.umask-mode", umask);
    settings.setInt("file.bytes-per-checksum", chunk);
    try (LocalFileSystem files = fileSystem();
        FSDataOutputStream ours = LocalOutput.create(files, path("ours/a/b"));
        OutputStream theirs = files.create(path("theirs/a/b"), false)) {
      assertThat(ours.getWrappedStream()).isInstanceOf(LocalOutput.class);
      Random random = new Random(length);
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      theirs.write(bytes);
      for (int at = 0; at < length; ) {
        ours.write(bytes[at++]);
        int step = Math.min(length - at, random.nextInt(1 << random.nextInt(18)));
        ours.write(bytes, at, step);
        at += step;
      }
    }

    for (String name : List.of("a/b", "a/.b.crc")) {
      assertThat(folder.resolve("ours/" + name))
          .hasSameBinaryContentAs(folder.resolve("theirs/" + name));
    }
    for (String name : List.of("", "a", "a/b", "a/.b.crc")) {
      assertThat(Files.getPosixFilePermissions(folder.resolve("ours/" + name)))
          .as(name)
          .isEqualTo(Files.getPosixFilePermissions(folder.resolve("theirs/" + name)));
    }
  }

  @Test
  void anExistingFileIsKeptAndRefusedAsHadoopRefusesIt() throws IOException {
    try (LocalFileSystem files = fileSystem()) {
      try (OutputStream first = files.create(path("a"))) {
        first.write(7);
      }
      assertThatThrownBy(() -> LocalOutput.create(files, path("a")))
          .isInstanceOf(FileAlreadyExistsException.class);
      assertThat(folder.resolve("a")).hasBinaryContent(new byte[] {7});
      assertThat(folder.resolve(".a.crc")).hasSize(12);
    }
  }

  @Test
  void theChecksumsOfAnEarlierFileDoNotStay() throws IOException {
    try (LocalFileSystem files = fileSystem()) {
      for (String name : List.of("a", "b")) {
        Files.write(folder.resolve("." + name + ".crc"), new byte[99]);
        LocalOutput.create(files, path(name)).close();
        files.setWriteChecksum(false);
      }
    }
    assertThat(folder.resolve(".a.crc")).hasSize(8);
    assertThat(folder.resolve(".b.crc")).doesNotExist();
  }

  private LocalFileSystem fileSystem() throws IOException {
    LocalFileSystem files = new LocalFileSystem();
    files.setConf(settings);
    files.initialize(URI.create("file:///"), settings);
    return files;
  }

  private org.apache.hadoop.fs.Path path(String name) {
    return new org.apache.hadoop.fs.Path(folder.resolve(name).toUri());
  }
}
