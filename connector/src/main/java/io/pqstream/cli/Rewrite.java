package io.pqstream.cli;

import io.pqstream.crypto.KeyException;
import io.pqstream.crypto.ReadKeys;
import io.pqstream.diagnose.DataFiles;
import io.pqstream.diagnose.Text;
import io.pqstream.format.Annotation;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.PhysicalType;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.read.plan.FileSupport;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.sidecar.SidecarJob;
import io.pqstream.spark.write.FileCopy;
import io.pqstream.spark.write.WritePreparation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Copies files one for one, each in a Spark job of a single task. That keeps the order of rows with
 * no sort, lets every file have a schema of its own, and never parses a partition's value.
 */
final class Rewrite {
  private static final int MOST_JOBS_AT_ONCE = 64;

  /** Other readers hold a row group of large values whole, decoded, however well it compresses. */
  private static final String ROW_GROUP_DATA_SIZE = "32m";

  private static final Pattern ORDERED_CATEGORIES = Pattern.compile("\"ordered\": ?true");

  @FunctionalInterface
  private interface Step {
    void take(FileVersion file) throws IOException;
  }

  private final SparkSession spark;
  private final Configuration hadoop;
  private final DataFiles input;
  private final RewriteTarget target;

  private final Map<String, String> writeOptions = new HashMap<>();
  private final boolean writesSidecar;
  private final boolean mayDecrypt;
  private final Set<String> warnings = new ConcurrentSkipListSet<>();
  private final SparkCopy throughSpark;
  private final AtomicInteger filesDone = new AtomicInteger();

  /**
   * Prepares a rewrite, and refuses bad settings.
   *
   * @param compression the codec that the command names, which comes before any setting's
   * @param mayDecrypt whether a copy may leave plain what its original has encrypted
   * @param overrides the settings that the command gives
   */
  Rewrite(
      SparkSession spark,
      Configuration hadoop,
      DataFiles input,
      RewriteTarget target,
      @Nullable String compression,
      boolean mayDecrypt,
      Map<String, String> overrides) {
    this.mayDecrypt = mayDecrypt;
    this.spark = spark;
    PqStreamOptions settings = PqStreamOptions.of(this.spark, Map.of());

    if (compression != null) {
      writeOptions.put("compression", compression);
    }
    if (!settings.isSet(Setting.ROW_GROUP_DATA_SIZE)
        && !settings.isSet(Setting.ROW_GROUP_SIZE)
        && HadoopConfigurations.of(this.spark, Map.of()).get("parquet.block.size") == null) {
      writeOptions.put("rowGroupDataSize", ROW_GROUP_DATA_SIZE);
    }
    // Each file is written to a folder of its own, so a sidecar must wait for the whole output.
    writeOptions.put("writeSidecar", "false");
    this.writesSidecar = settings.flag(Setting.WRITE_SIDECAR) && target.isFolder();
    if (settings.flag(Setting.WRITE_SIDECAR) && !writesSidecar) {
      warnings.add("no sidecar is written, because the output is a single file");
    }
    WritePreparation.checkOptions(this.spark, writeOptions);
    this.hadoop = hadoop;
    this.input = input;
    this.target = target;

    this.throughSpark = new SparkCopy(spark, hadoop, overrides);
  }

  /**
   * Reads every footer, and returns a sentence for each thing that the copy will not keep.
   *
   * @param mayDropCategoryOrder whether to accept pandas' ordered categoricals
   */
  Set<String> check(boolean mayDropCategoryOrder)
      throws IOException, InterruptedException, ExecutionException {
    forEachFile(
        file -> {
          Footer footer = footer(file);
          String pandas = footer.keyValue("pandas");
          if (!mayDropCategoryOrder
              && pandas != null
              && ORDERED_CATEGORIES.matcher(pandas).find()) {
            throw new IOException(
                "Cannot rewrite %s: pandas takes the order of its categories from its dictionaries, which a copy makes anew. Add --drop-category-order to copy the values alone."
                    .formatted(file.path()));
          }
          if (prepare(file, footer) != null) {
            warnOfOtherReadings(footer);
          }
        });
    return warnings;
  }

  /** Returns null for a file that must pass through Spark's reader or writer, and warns of that. */
  private @Nullable FileCopy prepare(FileVersion file, Footer footer) throws IOException {
    String reason = "the settings ask for Spark's own writer";
    try {
      FileSupport.require(footer, footer.schema().leaves());
      FileCopy copy = FileCopy.prepare(spark, writeOptions, file, footer, mayDecrypt);
      if (copy != null) {
        return copy;
      }
    } catch (UnsupportedFileException e) {
      reason = e.getMessage();
    } catch (CorruptFileException e) {
      throw e.in(file.path());
    }
    if (footer.decryption() != null && !mayDecrypt) {
      throw new IOException(
          "Cannot rewrite %s: %s, and a copy through Spark does not keep its encryption. Add --decrypt, with any keys that the copy is to have."
              .formatted(file.path(), reason));
    }
    for (SchemaNode leaf : footer.schema().leaves()) {
      if (leaf.parent() != null && leaf.parent().annotation() == Annotation.Simple.FILE) {
        throw new IOException(
            "Cannot rewrite %s: %s, and Spark has no type for the FILE column %s"
                .formatted(file.path(), reason, leaf.parent()));
      }
    }
    warnings.add(
        "a file passes through Spark, without a memory bound, and gets Spark's types and keys: "
            + reason);
    return null;
  }

  /** A few readers give values a meaning by more than the schema and the keys. */
  private void warnOfOtherReadings(Footer footer) {
    if (footer.writer().mayStoreLocalInt96()
        && footer.schema().leaves().stream().anyMatch(leaf -> leaf.type() == PhysicalType.INT96)) {
      warnings.add(
          "INT96 values are copied as stored, and readers will not shift them from Impala's local time, since the copy names another writer");
    }
  }

  /** Copies every file, and returns the number of rows. */
  long run() throws InterruptedException, ExecutionException {
    LongAdder rows = new LongAdder();
    forEachFile(file -> rows.add(copy(file)));
    return rows.sum();
  }

  /** Puts the copies in place, with a sidecar if the settings ask for one. */
  void commit() throws IOException {
    target.commit();
    if (writesSidecar) {
      try {
        SidecarJob.write(spark, target.output().toString());
      } catch (IOException e) {
        throw new IOException(
            "The copy in "
                + target.output()
                + " is complete, but has no sidecar: "
                + e.getMessage(),
            e);
      }
    }
  }

  /** Says how far {@link #check} or {@link #run} is, for {@link Progress}. */
  String state() {
    return filesDone.get() + " of " + Text.count(input.files().size(), "file");
  }

  /**
   * Takes as many files at once as Spark runs tasks, and starts no more after the first failure.
   * Those under way are finished: Spark does not wait for the task of an interrupted job, which
   * could then write into the folder that has just been cleared.
   */
  private void forEachFile(Step step) throws InterruptedException, ExecutionException {
    int jobs = Math.min(MOST_JOBS_AT_ONCE, spark.sparkContext().defaultParallelism());
    ExecutorService threads = Executors.newFixedThreadPool(jobs);
    List<Future<FileVersion>> submitted = new ArrayList<>();
    try {
      CompletionService<FileVersion> done = new ExecutorCompletionService<>(threads);
      filesDone.set(0);
      for (FileVersion file : input.files()) {
        submitted.add(
            done.submit(
                () -> {
                  step.take(file);
                  return file;
                }));
      }
      while (filesDone.get() < submitted.size()) {
        done.take().get();
        filesDone.incrementAndGet();
      }
    } finally {
      submitted.forEach(file -> file.cancel(/* mayInterruptIfRunning= */ false));
      threads.shutdown();
      threads.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
    }
  }

  private long copy(FileVersion original) throws IOException {
    Footer before = footer(original);
    Path folder = target.newWorkFolder();
    FileCopy faithful = prepare(original, before);
    Path copy =
        faithful == null
            ? throughSpark.run(original, before, writeOptions, folder)
            : faithful.run(spark, folder);
    Footer after = footerOfCopy(FileVersion.of(copy.getFileSystem(hadoop).getFileStatus(copy)));
    if (rows(after) != rows(before)) {
      throw new IOException(
          "Spark copied "
              + rows(after)
              + " of the "
              + rows(before)
              + " rows of "
              + original.path());
    }
    target.accept(copy, original);
    return rows(after);
  }

  private Footer footer(FileVersion file) throws IOException {
    FileSources sources = new FileSources(hadoop, FetchOptions.DEFAULT);
    try (FileSource source = sources.open(file)) {
      return sources.footer(source);
    }
  }

  /** The keys are asked last, since they may refuse a copy that is plain on purpose. */
  private Footer footerOfCopy(FileVersion copy) throws IOException {
    FileSources sources = new FileSources(hadoop, FetchOptions.DEFAULT);
    try (FileSource source = sources.open(copy)) {
      return sources.footer(source, ReadKeys.none(copy.path()));
    } catch (KeyException encrypted) {
      return footer(copy);
    }
  }

  private static long rows(Footer footer) {
    return footer.firstRow(footer.rowGroupCount());
  }
}
