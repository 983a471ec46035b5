package io.pqstream.spark.sidecar;

import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.sidecar.FileSummary;
import io.pqstream.spark.shim.JavaBytes;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Reads footers in a series of Spark jobs. Each is sized from the footers seen so far, so that the
 * driver holds one wave of bounded size and never the whole dataset's.
 */
final class FooterWaves implements Iterator<FileSummary> {
  private static final long WAVE_BYTES = 32 << 20;
  private static final int FIRST_WAVE = 64;
  private static final int MOST_GROWTH = 16;

  private record Wanted(String name, FileVersion version) implements Serializable {}

  private final JavaSparkContext context;
  private final SerializableConfiguration hadoop;
  private final List<Map.Entry<String, FileVersion>> files;
  private Iterator<FileSummary> wave = Collections.emptyIterator();
  private int asked;
  private int waveSize = FIRST_WAVE;

  FooterWaves(
      JavaSparkContext context,
      Configuration configuration,
      List<Map.Entry<String, FileVersion>> files) {
    this.context = context;
    this.hadoop = new SerializableConfiguration(configuration);
    this.files = files;
  }

  @Override
  public boolean hasNext() {
    return wave.hasNext() || asked < files.size();
  }

  @Override
  public FileSummary next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (!wave.hasNext()) {
      List<Map.Entry<String, FileVersion>> wanted =
          files.subList(asked, Math.min(files.size(), asked + waveSize));
      asked += wanted.size();
      List<FileSummary> summaries;
      try {
        summaries = read(context, hadoop, wanted);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      long bytes = summaries.stream().mapToLong(FileSummary::size).sum();
      waveSize =
          (int)
              Math.max(
                  1,
                  Math.min((long) MOST_GROWTH * wanted.size(), WAVE_BYTES * wanted.size() / bytes));
      wave = summaries.iterator();
    }
    return wave.next();
  }

  private static List<FileSummary> read(
      JavaSparkContext context,
      SerializableConfiguration hadoop,
      List<Map.Entry<String, FileVersion>> files)
      throws IOException {
    List<byte[]> packed = new ArrayList<>();
    for (Map.Entry<String, FileVersion> file : files) {
      packed.add(JavaBytes.pack(new Wanted(file.getKey(), file.getValue())));
    }
    List<byte[]> replies =
        context
            .parallelize(packed, Math.min(packed.size(), 2 * context.defaultParallelism()))
            .mapPartitions(some -> readInTask(hadoop.value(), some))
            .collect();
    List<FileSummary> summaries = new ArrayList<>();
    for (byte[] reply : replies) {
      summaries.add(JavaBytes.unpack(reply, FileSummary.class));
    }
    return summaries;
  }

  private static Iterator<byte[]> readInTask(Configuration configuration, Iterator<byte[]> files)
      throws IOException {
    FileSources sources = new FileSources(configuration, FetchOptions.DEFAULT);
    List<byte[]> summaries = new ArrayList<>();
    while (files.hasNext()) {
      Wanted file = JavaBytes.unpack(files.next(), Wanted.class);
      summaries.add(JavaBytes.pack(FileSummary.read(sources, file.name(), file.version())));
    }
    return summaries.iterator();
  }
}
