package io.pqstream.spark.schema;

import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.JavaBytes;
import io.pqstream.spark.shim.Unchecked;
import io.pqstream.spark.types.FileSchema;
import io.pqstream.spark.types.TypeMapping;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.collections4.ListUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the schemas of files from their footers, on the driver or, for many files, in tasks. */
public final class FooterSurvey implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(FooterSurvey.class);

  /** How many footers are requested at once by the driver or by a task. */
  private static final int THREADS = 8;

  /** Up to this many files, reading on the driver takes less than starting a job. */
  public static final int MOST_FILES_ON_DRIVER = 4 * THREADS;

  private final SerializableConfiguration hadoop;
  private final FetchOptions fetch;
  private final TypeMapping mapping;
  private final boolean caseSensitive;
  private final boolean ignoreCorrupt;
  private final boolean ignoreMissing;

  FooterSurvey(PqStreamOptions settings, Configuration hadoop, FetchOptions fetch) {
    this.hadoop = new SerializableConfiguration(hadoop);
    this.fetch = fetch;
    this.mapping = TypeMapping.of(settings);
    this.caseSensitive = settings.flag(Setting.CASE_SENSITIVE);
    this.ignoreCorrupt = settings.flag(Setting.IGNORE_CORRUPT_FILES);
    this.ignoreMissing = settings.flag(Setting.IGNORE_MISSING_FILES);
  }

  /** Returns the schema in a footer that is already read. */
  SurveyedSchema of(Footer footer, String name) {
    SurveyedSchema findings = new SurveyedSchema(caseSensitive);
    findings.add(new FileSchema(footer, mapping).alone(findings.losses()), name);
    return findings;
  }

  /** Returns the schema of the first file that is not skipped as corrupt or missing. */
  SurveyedSchema first(List<FileVersion> files) throws IOException {
    SurveyedSchema findings = new SurveyedSchema(caseSensitive);
    FileSources sources = new FileSources(hadoop.value(), fetch);
    for (int i = 0; i < files.size() && findings.isEmpty(); i++) {
      read(sources, files.get(i), false, findings);
    }
    return findings;
  }

  /** Returns the schemas of all the files, merged in their order. */
  SurveyedSchema merged(SparkSession spark, List<FileVersion> files) throws IOException {
    if (files.size() <= MOST_FILES_ON_DRIVER) {
      return mergedInThreads(files);
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    int tasks = Math.min(context.defaultParallelism(), files.size() / THREADS);
    List<byte[]> runs = new ArrayList<>();
    for (List<FileVersion> run : runs(files, tasks)) {
      runs.add(JavaBytes.pack(run.toArray(FileVersion[]::new)));
    }
    SurveyedSchema all = new SurveyedSchema(caseSensitive);
    for (byte[] part : context.parallelize(runs, runs.size()).map(this::runTask).collect()) {
      all.add(JavaBytes.unpack(part, SurveyedSchema.class));
    }
    return all;
  }

  private byte[] runTask(byte[] files) throws IOException {
    return JavaBytes.pack(mergedInThreads(List.of(JavaBytes.unpack(files, FileVersion[].class))));
  }

  /** Cuts files into at most {@code count} runs of consecutive ones. */
  private static List<List<FileVersion>> runs(List<FileVersion> files, int count) {
    return ListUtils.partition(files, Math.max(1, (files.size() + count - 1) / count));
  }

  private SurveyedSchema mergedInThreads(List<FileVersion> files) throws IOException {
    ExecutorService pool = Executors.newCachedThreadPool(FooterSurvey::daemon);
    try {
      List<Future<SurveyedSchema>> parts = new ArrayList<>();
      for (List<FileVersion> run : runs(files, THREADS)) {
        parts.add(pool.submit(() -> mergedInOrder(run)));
      }
      SurveyedSchema all = new SurveyedSchema(caseSensitive);
      for (Future<SurveyedSchema> part : parts) {
        all.add(part.get());
      }
      return all;
    } catch (ExecutionException e) {
      throw Unchecked.rethrow(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while reading footers");
    } finally {
      pool.shutdownNow();
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "pqstream-footers");
    thread.setDaemon(true);
    return thread;
  }

  private SurveyedSchema mergedInOrder(List<FileVersion> files) throws IOException {
    SurveyedSchema findings = new SurveyedSchema(caseSensitive);
    FileSources sources = new FileSources(hadoop.value(), fetch);
    for (int i = 0; i < files.size() && !Thread.currentThread().isInterrupted(); i++) {
      read(sources, files.get(i), true, findings);
    }
    return findings;
  }

  private void read(FileSources sources, FileVersion file, boolean merging, SurveyedSchema findings)
      throws IOException {
    try (FileSource source = sources.open(file)) {
      add(sources.footer(source), file, merging, findings);
    } catch (CorruptFileException e) {
      if (!(ignoreCorrupt && e.isDamage()) && !DatasetFiles.isSummary(file)) {
        throw e;
      }
      LOG.warn("Inferring the schema without a damaged file. {}", e.getMessage());
    } catch (FileNotFoundException e) {
      if (!ignoreMissing && !DatasetFiles.isSummary(file)) {
        throw e;
      }
      LOG.warn("Inferring the schema without {}, which is gone", file.path());
    }
  }

  private void add(Footer footer, FileVersion file, boolean merging, SurveyedSchema findings) {
    try {
      FileSchema schema = new FileSchema(footer, mapping);
      // A summary without row groups says nothing about nulls in the files that it describes.
      findings.add(
          merging && !DatasetFiles.isSummary(file)
              ? schema.forMerging(findings.losses())
              : schema.alone(findings.losses()),
          file.path());
    } catch (CorruptFileException e) {
      throw e.in("file " + file.path());
    }
  }
}
