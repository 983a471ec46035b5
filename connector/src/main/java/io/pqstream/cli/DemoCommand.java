package io.pqstream.cli;

import static io.pqstream.diagnose.Text.count;
import static io.pqstream.diagnose.Text.size;

import io.pqstream.diagnose.Failures;
import io.pqstream.diagnose.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = {
      "Read a 1.43 GB page with Spark's reader and with pqstream.",
      "Makes a file of 1.1 GB, reads it in a local Spark, checks every value, and deletes it."
    },
    footer = {"  pqstream demo", "  pqstream demo --dir /mnt/scratch"})
final class DemoCommand extends Subcommand {
  private final AtomicInteger valuesDone = new AtomicInteger();

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "Where to make the file (default: ${DEFAULT-VALUE}).")
  Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "--values",
      paramLabel = "N",
      description = "Put N values of 6.1 MB in the page (default: ${DEFAULT-VALUE}).")
  int values = HugePageFile.ROWS;

  @Override
  public Integer call() throws Exception {
    require(
        values > 0 && values <= HugePageFile.MOST_ROWS,
        "--values takes 1 to " + HugePageFile.MOST_ROWS);
    require(Files.isDirectory(directory), "There is no folder " + directory);
    long pageBytes = (long) values * HugePageFile.VALUE_BYTES;
    if (Files.getFileStore(directory).getUsableSpace() < pageBytes * 4 / 5) {
      throw new IOException(
          "%s has less than %s free. Name another folder with --dir."
              .formatted(directory, size(pageBytes * 4 / 5)));
    }
    SparkConf local = new SparkConf().setMaster("local[1]");
    try (ScratchDirectory scratch = ScratchDirectory.createIn(directory)) {
      Path file = scratch.path().resolve("huge-page.parquet");
      say(
          "Making a file with one zstd page of %.2f GB, in %s.",
          pageBytes / 1e9, count(values, "value"));
      valuesDone.set(0);
      List<Long> expected =
          Progress.during(
              err(), this::state, () -> HugePageFile.write(file, values, 1, valuesDone::set));
      say("Starting Spark in a heap of %s.", size(Runtime.getRuntime().maxMemory()));
      try (CommandSpark spark = CommandSpark.start(local, this)) {
        compare(spark.session(), file, expected);
      }
    }
    say("%nThe file is deleted. Try one of your own: pqstream inspect PATH");
    return ExitCode.OK;
  }

  private void compare(SparkSession spark, Path file, List<Long> expected) throws Exception {
    // In a local Spark, tasks get the very object that was broadcast.
    Broadcast<AtomicInteger> progress =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(valuesDone);
    UDF1<Long, Long> counted =
        checksum -> {
          progress.value().incrementAndGet();
          return checksum;
        };
    spark.udf().register("counted", counted, DataTypes.LongType);
    try {
      read(spark, "parquet", file, expected);
    } catch (SparkException e) {
      say("  failed: %s", Failures.oneLine(e));
    }
    PeakMemoryListener memory = new PeakMemoryListener();
    spark.sparkContext().addSparkListener(memory);
    read(spark, "pqstream", file, expected);
    say("  peak reader memory: %s", size(memory.await()));
  }

  private void read(SparkSession spark, String format, Path file, List<Long> expected)
      throws Exception {
    say("%nspark.read.format(\"%s\")", format);
    valuesDone.set(0);
    long start = System.nanoTime();
    List<Long> checksums =
        Progress.during(
            err(),
            this::state,
            () ->
                spark
                    .read()
                    .format(format)
                    .load(CommandSpark.literal("file:" + file))
                    .selectExpr("counted(crc32(payload))")
                    .as(Encoders.LONG())
                    .collectAsList());
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!checksums.equals(expected)) {
      throw new IllegalStateException(format + " returned other values than were written");
    }
    say("  read %s in %.1f s, each with the right CRC-32", count(values, "value"), seconds);
  }

  private String state() {
    return valuesDone.get() + " of " + values + " values";
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  private void say(String format, Object... arguments) {
    out().println(String.format(Locale.ROOT, format, arguments));
  }
}
