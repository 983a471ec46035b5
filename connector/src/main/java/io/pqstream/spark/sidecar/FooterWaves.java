package io.pqstream.spark.sidecar;

import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSources;
import io.pqstream.io.FileVersion;
import io.pqstream.sidecar.FileSummary;
import java.io.Serializable;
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
      List<Wanted> wanted = new ArrayList<>();
      for (; wanted.size() < waveSize && asked < files.size(); asked++) {
        wanted.add(new Wanted(files.get(asked).getKey(), files.get(asked).getValue()));
      }
      List<FileSummary> summaries = read(context, hadoop, wanted);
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
      JavaSparkContext context, SerializableConfiguration hadoop, List<Wanted> files) {
    return context
        .parallelize(files, Math.min(files.size(), 2 * context.defaultParallelism()))
        .mapPartitions(
            some -> {
              FileSources sources = new FileSources(hadoop.value(), FetchOptions.DEFAULT);
              List<FileSummary> summaries = new ArrayList<>();
              while (some.hasNext()) {
                Wanted file = some.next();
                summaries.add(FileSummary.read(sources, file.name(), file.version()));
              }
              return summaries.iterator();
            })
        .collect();
  }
}
