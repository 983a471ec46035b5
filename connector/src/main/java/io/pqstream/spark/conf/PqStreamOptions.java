package io.pqstream.spark.conf;

import io.pqstream.io.FetchOptions;
import io.pqstream.read.ReadOptions;
import io.pqstream.read.ReadOptions.Checksums;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.spark.shim.ScalaCollections;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The options of one read or write. Each comes from the reader's or writer's option, else from the
 * session setting {@code spark.pqstream.<name>}, else from its default. They are resolved and
 * checked on the driver, and sent to the tasks.
 */
public final class PqStreamOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final String IGNORE_CORRUPT_FILES = "ignoreCorruptFiles";
  private static final String IGNORE_MISSING_FILES = "ignoreMissingFiles";
  private static final String FILTER_PUSHDOWN = "spark.sql.parquet.filterPushdown";

  /** When Spark's own reader or writer takes a file. */
  public enum Fallback {
    AUTO,
    NEVER,
    ALWAYS
  }

  private final TreeMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private PqStreamOptions() {}

  /**
   * Resolves {@code options}, whose keys may be in any case, in a session.
   *
   * @throws IllegalArgumentException for a bad value, naming the accepted ones
   */
  public static PqStreamOptions of(SparkSession spark, Map<String, String> options) {
    return of(ScalaCollections.toJava(spark.conf().getAll()), options);
  }

  public static PqStreamOptions of(Map<String, String> settings, Map<String, String> options) {
    PqStreamOptions resolved = new PqStreamOptions();
    for (Option option : Option.values()) {
      resolved.inherit(option.key(), option.defaultValue());
    }
    resolved.inherit(
        Option.BATCH_SIZE.key(),
        settings.getOrDefault("spark.sql.parquet.columnarReaderBatchSize", "4096"));
    resolved.inherit(IGNORE_CORRUPT_FILES, settings.get("spark.sql.files.ignoreCorruptFiles"));
    resolved.inherit(IGNORE_MISSING_FILES, settings.get("spark.sql.files.ignoreMissingFiles"));
    resolved.inherit(FILTER_PUSHDOWN, settings.getOrDefault(FILTER_PUSHDOWN, "true"));
    settings.forEach(
        (key, value) -> {
          if (startsWith(key, Option.SETTING_PREFIX)) {
            resolved.set(key.substring(Option.SETTING_PREFIX.length()), key, value);
          }
        });
    options.forEach(
        (key, value) -> {
          if (value != null
              && (key.equalsIgnoreCase(IGNORE_CORRUPT_FILES)
                  || key.equalsIgnoreCase(IGNORE_MISSING_FILES))) {
            Option.checkBoolean(key, value.strip());
            resolved.inherit(key, value);
          }
          resolved.set(key, key, value);
        });
    return resolved;
  }

  private void inherit(String key, @Nullable String value) {
    if (value != null) {
      values.put(key, value.strip());
    }
  }

  /** Takes a value if {@code key} is one of ours. Other keys belong to Spark or to Hadoop. */
  private void set(String key, String spelling, @Nullable String value) {
    for (Option option : Option.values()) {
      boolean matches =
          key.equalsIgnoreCase(option.key())
              || (option.isPerColumn() && startsWith(key, option.key() + "."));
      if (matches && value != null) {
        option.check(spelling, value.strip());
        values.put(key, value.strip());
      }
    }
  }

  /** Returns the cap on a task's memory, or nothing for {@code auto}. */
  public OptionalLong memoryBudget() {
    return required(Option.MEMORY_BUDGET).equalsIgnoreCase("auto")
        ? OptionalLong.empty()
        : size(Option.MEMORY_BUDGET);
  }

  public Fallback fallback() {
    return Fallback.valueOf(required(Option.FALLBACK).toUpperCase(Locale.ROOT));
  }

  /** Returns how a task reads. A file that may be skipped must not yield rows of a bad page. */
  public ReadOptions readOptions() {
    Checksums verify = ignoreCorruptFiles() ? Checksums.VERIFY_FIRST : Checksums.VERIFY;
    return new ReadOptions(
        Integer.parseInt(required(Option.BATCH_SIZE)),
        flag(Option.VERIFY_CHECKSUMS.key()) ? verify : Checksums.IGNORE,
        /* filterRows= */ true,
        /* splitRowGroups= */ true);
  }

  public SidecarMode sidecar() {
    if (required(Option.SIDECAR).equalsIgnoreCase("own")) {
      return SidecarMode.OWN;
    }
    return flag(Option.SIDECAR.key()) ? SidecarMode.ANY : SidecarMode.NONE;
  }

  public FetchOptions fetch() {
    String cacheDir = values.get(Option.CACHE_DIR.key());
    return new FetchOptions(
        cacheDir == null || cacheDir.isEmpty() ? null : cacheDir,
        size(Option.CACHE_SIZE).orElseThrow());
  }

  public boolean filterPushdown() {
    return flag(FILTER_PUSHDOWN);
  }

  public boolean ignoreCorruptFiles() {
    return flag(IGNORE_CORRUPT_FILES);
  }

  public boolean ignoreMissingFiles() {
    return flag(IGNORE_MISSING_FILES);
  }

  /** Tells whether the session extension takes over reads of the {@code parquet} format. */
  public boolean replaceParquet() {
    return flag(Option.REPLACE_PARQUET.key());
  }

  /** Returns the name of the codec as it was given, or null. */
  public @Nullable String compression() {
    return values.get(Option.COMPRESSION.key());
  }

  public OptionalInt compressionLevel() {
    String level = values.get(Option.COMPRESSION_LEVEL.key());
    return level == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(level));
  }

  /** Returns codec names by dotted column path. Spark may have put the paths in lower case. */
  public Map<String, String> columnCompression() {
    return perColumn(Option.COMPRESSION);
  }

  /** Like {@link #columnCompression}, for levels. */
  public Map<String, Integer> columnCompressionLevels() {
    Map<String, Integer> levels = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    perColumn(Option.COMPRESSION_LEVEL)
        .forEach((column, level) -> levels.put(column, Integer.valueOf(level)));
    return levels;
  }

  public OptionalLong pageSize() {
    return size(Option.PAGE_SIZE);
  }

  public OptionalLong rowGroupSize() {
    return size(Option.ROW_GROUP_SIZE);
  }

  /** Returns the size of values, before encoding and compression, that also ends a row group. */
  public OptionalLong rowGroupDataSize() {
    return size(Option.ROW_GROUP_DATA_SIZE);
  }

  public boolean writeSidecar() {
    return flag(Option.WRITE_SIDECAR.key());
  }

  private String required(Option option) {
    return Objects.requireNonNull(values.get(option.key()));
  }

  private boolean flag(String key) {
    return Boolean.parseBoolean(values.get(key));
  }

  private OptionalLong size(Option option) {
    String size = values.get(option.key());
    return size == null ? OptionalLong.empty() : OptionalLong.of(Option.bytes(size));
  }

  private Map<String, String> perColumn(Option option) {
    String prefix = option.key() + ".";
    Map<String, String> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.forEach(
        (key, value) -> {
          if (startsWith(key, prefix)) {
            columns.put(key.substring(prefix.length()), value);
          }
        });
    return columns;
  }

  private static boolean startsWith(String text, String prefix) {
    return text.regionMatches(/* ignoreCase= */ true, 0, prefix, 0, prefix.length());
  }
}
