package io.pqstream.spark.write;

import io.pqstream.format.Codec;
import io.pqstream.format.Schema;
import io.pqstream.format.SchemaNode;
import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.PqStreamOptions.Fallback;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.write.SparkWrite.Shredding;
import io.pqstream.write.ColumnOptions;
import io.pqstream.write.Field;
import io.pqstream.write.FileLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks and configures a write on the driver, before its job starts. */
public final class WritePreparation {
  private static final Logger LOG = LoggerFactory.getLogger(WritePreparation.class);

  private final Configuration configuration;
  private final Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final PqStreamOptions options;
  private final SparkWrite sparkWrite;
  private final ParquetSettings settings;

  private WritePreparation(
      SparkSession spark, Job job, Map<String, String> writeOptions, StructType schema) {
    configuration = job.getConfiguration();
    given.putAll(writeOptions);
    options = PqStreamOptions.of(spark, writeOptions);
    ParquetSettings.copyOptions(writeOptions, configuration);
    sparkWrite = SparkWrite.prepare(spark, job, writeOptions, schema);
    settings = new ParquetSettings(configuration);
  }

  /**
   * Configures {@code job} and returns what opens its files.
   *
   * @throws IllegalArgumentException for a bad option, codec or column
   * @throws UnsupportedOperationException if only Spark's writer would do, under {@code
   *     fallback=never}
   */
  public static WriterFactory prepare(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    return SparkInternal.PARQUET_WRITER.require(
        () -> {
          WritePreparation write = new WritePreparation(spark, job, options, schema);
          if (write.options.writeSidecar()) {
            SidecarCommitter.install(spark, job, write.sparkWrite.commitProtocol());
          }
          return write.factory(schema);
        });
  }

  private WriterFactory factory(StructType schema) {
    Compression usual = settings.compression(codec(), options);
    configuration.set(ParquetSettings.CODEC, usual.codec().name());
    FileMetaData footer = sparkWrite.emptyFooter();
    Field root = Field.root(schema, Schema.of(footer.getSchema()).root());
    List<Compression> compression = ColumnCompression.resolve(root, usual, options, given.keySet());
    String reason = whySparkMustWrite(root, usual);
    if (reason != null) {
      return fallBack(reason, usual, Set.copyOf(compression).equals(Set.of(usual)));
    }
    List<ColumnOptions> columns = new ArrayList<>();
    for (SchemaNode leaf : root.leaves()) {
      columns.add(settings.columnOptions(leaf.toString(), compression.get(leaf.leafIndex())));
    }
    FileLayout layout =
        new FileLayout(
            schema,
            footer.getSchema(),
            footer.getKey_value_metadata(),
            settings.fileOptions(options),
            columns);
    String extension = CompressionCodecName.valueOf(usual.codec().name()).getExtension();
    return WriterFactory.of(
        extension + ".parquet", new PreparedWrite(layout, options, sparkWrite.valueSettings()));
  }

  /** Returns the codec of the file: an option's, a setting's that was made on purpose, or zstd. */
  private Codec codec() {
    boolean parquetOption =
        !given.containsKey("compression") && given.containsKey(ParquetSettings.CODEC);
    String name = parquetOption ? given.get(ParquetSettings.CODEC) : options.compression();
    if (name == null) {
      name = sparkWrite.explicitCodec();
    }
    if (name == null) {
      return Compression.DEFAULT.codec();
    }
    return name.equalsIgnoreCase("lzo") ? Codec.LZO : Compression.parse(name, "compression");
  }

  private @Nullable String whySparkMustWrite(Field root, Compression compression) {
    if (settings.encrypts()) {
      return "the files are to be encrypted";
    }
    if (options.fallback() == Fallback.ALWAYS) {
      return "fallback is always";
    }
    // Nobody asked for shredding that is only a default, so fallback=never outweighs it.
    Shredding shredding = sparkWrite.shredding();
    if (shredding == Shredding.ON_REQUEST
        || (shredding == Shredding.BY_DEFAULT && options.fallback() == Fallback.AUTO)) {
      return "variants are to be shredded (see spark.sql.variant.writeShredding.enabled)";
    }
    if (compression.codec() == Codec.LZO) {
      return "the codec is LZO";
    }
    return root.isWritable() ? null : "a column has a type that is newer than pqstream";
  }

  private WriterFactory fallBack(String reason, Compression compression, boolean uniform) {
    if (options.fallback() == Fallback.NEVER) {
      throw new UnsupportedOperationException(
          "This write needs Spark's own writer, because " + reason + ", but fallback is never");
    }
    LOG.warn(
        "Spark's own writer, which is not bounded in memory, takes this write because {}.{}",
        reason,
        uniform ? "" : " It compresses all columns alike.");
    if (compression.codec() == Codec.ZSTD) {
      configuration.setInt(ParquetSettings.ZSTD_LEVEL, compression.level());
    }
    options
        .pageSize()
        .ifPresent(
            size ->
                configuration.setLong(
                    ParquetSettings.PAGE_SIZE, Math.min(size, Integer.MAX_VALUE)));
    options
        .rowGroupSize()
        .ifPresent(size -> configuration.setLong(ParquetSettings.ROW_GROUP_SIZE, size));
    return sparkWrite.factory();
  }
}
