package io.pqstream.benchmarks.suites;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/**
 * The first page of a file, for a codec library to read with no Parquet reader around it.
 *
 * @param body the file from the page's first compressed byte on, which runs past the page
 */
record FirstPage(PageHeader header, InputStream body) implements AutoCloseable {
  static FirstPage open(Path file) throws IOException {
    long offset = DirectReader.footer(file).extent(0).start();
    InputStream in = Files.newInputStream(file);
    try {
      in.skipNBytes(offset);
      return new FirstPage(Util.readPageHeader(in), in);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    body.close();
  }
}
