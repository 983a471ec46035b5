package io.pqstream.spark.conf;

import java.util.List;
import java.util.Locale;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

/** The options of the format, each with its default and the values that it accepts. */
public enum Option {
  MEMORY_BUDGET("memoryBudget", "auto", Values.AUTO_OR_SIZE),
  BATCH_SIZE("batchSize", null, Values.POSITIVE_INTEGER),
  FALLBACK("fallback", "auto", Values.FALLBACK),
  VERIFY_CHECKSUMS("verifyChecksums", "true", Values.BOOLEAN),
  SIDECAR("sidecar", "true", Values.SIDECAR),
  CACHE_DIR("cacheDir", null, Values.TEXT),
  CACHE_SIZE("cacheSize", "10g", Values.SIZE),
  REPLACE_PARQUET("replaceParquet", "true", Values.BOOLEAN),
  // These four give way to Parquet's own settings before their defaults, which the writer holds.
  COMPRESSION("compression", null, Values.TEXT),
  COMPRESSION_LEVEL("compressionLevel", null, Values.INTEGER),
  PAGE_SIZE("pageSize", null, Values.SIZE),
  ROW_GROUP_SIZE("rowGroupSize", null, Values.SIZE),
  ROW_GROUP_DATA_SIZE("rowGroupDataSize", null, Values.SIZE),
  WRITE_SIDECAR("writeSidecar", "false", Values.BOOLEAN);

  /** What comes before an option's key in its session setting. */
  public static final String SETTING_PREFIX = "spark.pqstream.";

  private final String key;
  private final @Nullable String defaultValue;
  private final Values values;

  Option(String key, @Nullable String defaultValue, Values values) {
    this.key = key;
    this.defaultValue = defaultValue;
    this.values = values;
  }

  /** Returns the name that users type. */
  public String key() {
    return key;
  }

  /** Returns the default, or null where there is none or it depends on Spark's settings. */
  public @Nullable String defaultValue() {
    return defaultValue;
  }

  /** Tells whether {@code key.column} sets the option for one column. */
  public boolean isPerColumn() {
    return this == COMPRESSION || this == COMPRESSION_LEVEL;
  }

  /** Refuses a value, given under {@code name}, that the option does not accept. */
  void check(String name, String value) {
    values.check(name, value);
  }

  /** Parses a size as Spark does. */
  static long bytes(String size) {
    return new SparkConf(false).getSizeAsBytes("size", size);
  }

  /** Refuses a bad value for one of Spark's own flags. */
  static void checkBoolean(String name, String value) {
    Values.BOOLEAN.check(name, value);
  }

  private enum Values {
    TEXT("any text"),
    BOOLEAN("true or false"),
    FALLBACK("auto, never or always"),
    SIDECAR("true, own or false"),
    INTEGER("a whole number"),
    POSITIVE_INTEGER("a whole number above zero"),
    SIZE("a size above zero, such as 512k, 64m or 2g"),
    AUTO_OR_SIZE("auto, or a size above zero such as 512k, 64m or 2g");

    private final String inWords;

    Values(String inWords) {
      this.inWords = inWords;
    }

    void check(String name, String value) {
      if (!accepts(value.toLowerCase(Locale.ROOT))) {
        throw new IllegalArgumentException(
            "pqstream does not accept '" + value + "' for " + name + ". Use " + inWords + ".");
      }
    }

    private boolean accepts(String value) {
      try {
        return switch (this) {
          case TEXT -> true;
          case BOOLEAN -> List.of("true", "false").contains(value);
          case FALLBACK -> List.of("auto", "never", "always").contains(value);
          case SIDECAR -> List.of("true", "own", "false").contains(value);
          case INTEGER -> Integer.parseInt(value) != Integer.MIN_VALUE;
          case POSITIVE_INTEGER -> Integer.parseInt(value) > 0;
          case SIZE -> bytes(value) > 0;
          case AUTO_OR_SIZE -> value.equals("auto") || SIZE.accepts(value);
        };
      } catch (IllegalArgumentException notANumber) {
        return false;
      }
    }
  }
}
