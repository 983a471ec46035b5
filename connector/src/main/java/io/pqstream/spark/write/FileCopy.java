package io.pqstream.spark.write;

import io.pqstream.crypto.WriteKeys;
import io.pqstream.format.FileDecryption;
import io.pqstream.format.Footer;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.write.FileEncryption;
import io.pqstream.format.write.FileTemplate;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileVersion;
import io.pqstream.io.open.FileSources;
import io.pqstream.memory.Workspace;
import io.pqstream.read.ReadContext;
import io.pqstream.spark.conf.HadoopConfigurations;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.task.TaskWorkspace;
import io.pqstream.write.CopyRules;
import io.pqstream.write.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Copies one file into new pages, in one task, with its schema, keys and values as they are stored.
 */
public final class FileCopy implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FileVersion original;
  private final PqStreamOptions options;
  private final SerializableConfiguration job;
  private final PreparedWrite write;
  private final boolean mayDecrypt;

  private FileCopy(
      FileVersion original,
      PqStreamOptions options,
      Configuration job,
      PreparedWrite write,
      boolean mayDecrypt) {
    this.mayDecrypt = mayDecrypt;
    this.original = original;
    this.options = options;
    this.job = new SerializableConfiguration(job);
    this.write = write;
  }

  /**
   * Returns null if the settings ask for what only Spark's writer does.
   *
   * @param mayDecrypt whether the copy may leave plain what the original has encrypted
   */
  public static @Nullable FileCopy prepare(
      SparkSession spark,
      Map<String, String> options,
      FileVersion original,
      Footer footer,
      boolean mayDecrypt) {
    Job job = SparkWrite.newJob(HadoopConfigurations.of(spark, options));
    PreparedWrite write = WritePreparation.prepareCopy(spark, job, options, footer);
    return write == null
        ? null
        : new FileCopy(
            original,
            PqStreamOptions.of(spark, options),
            HadoopConfigurations.quickToSend(job.getConfiguration()),
            write,
            mayDecrypt);
  }

  /**
   * Runs the job, and returns the copy. Attempts that fail or lose leave others in {@code folder}.
   */
  public Path run(SparkSession spark, Path folder) {
    return new Path(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(folder.toString()), 1)
            .map(this::copyInto)
            .first());
  }

  private String copyInto(String folder) throws IOException {
    String copy = folder + "/part-" + TaskContext.get().taskAttemptId() + ".parquet";
    FileSources sources = new FileSources(job.value(), options.fetch());
    try (FileSource file = sources.open(original)) {
      Footer footer = sources.footer(file);
      long useful = ReadContext.usefulBudget(footer.schema().leaves().size());
      try (Workspace workspace = TaskWorkspace.reserve(options, useful);
          ReadContext context = new ReadContext(workspace, options.readOptions())) {
        OpenFile out = write.open(copy, job.value(), keys(footer, new Path(copy)));
        StoredFile stored = new StoredFile(footer, () -> sources.open(original));
        out.copy(new CopyRules(write.layout(), stored, file), context);
        out.close();
      }
    } catch (IOException e) {
      throw new IOException("Cannot rewrite " + original.path() + ": " + e.getMessage(), e);
    }
    return copy;
  }

  /** Returns the keys that the settings give, or else those of the original. */
  private @Nullable WriteKeys keys(Footer footer, Path copy) throws IOException {
    Configuration settings = job.value();
    boolean asksFactory =
        mayDecrypt ? new ParquetSettings(settings).namesKeys() : FileKeys.hasFactory(settings);
    WriteKeys given =
        asksFactory ? FileKeys.of(settings, copy.toString(), new FileTemplate(footer)) : null;
    FileDecryption decryption = footer.decryption();
    if (decryption == null || mayDecrypt) {
      return given;
    }
    WriteKeys own = decryption.keysForCopy(footer);
    if (given != null) {
      requireAsMuch(given, own, footer);
      return given;
    }
    Path material = FileKeys.materialOf(original.hadoopPath());
    FileSystem from = material.getFileSystem(settings);
    if (from.exists(material)) {
      try (InputStream in = from.open(material);
          OutputStream out = copy.getFileSystem(settings).create(FileKeys.materialOf(copy))) {
        in.transferTo(out);
      }
    }
    return own;
  }

  private static void requireAsMuch(WriteKeys given, WriteKeys own, Footer footer)
      throws IOException {
    List<String> exposed = new ArrayList<>();
    if (own.encryptsFooter() && !given.encryptsFooter()) {
      exposed.add("the footer");
    }
    FileEncryption encryption = new FileEncryption(given, footer.schema());
    for (SchemaNode leaf : footer.schema().leaves()) {
      if (own.column(leaf.path()) != null && !encryption.covers(leaf)) {
        exposed.add("the column " + leaf);
      }
    }
    if (!exposed.isEmpty()) {
      throw new IOException(
          "the new keys would leave plain what is encrypted: %s. Add --decrypt if that is meant."
              .formatted(String.join(", ", exposed)));
    }
  }
}
