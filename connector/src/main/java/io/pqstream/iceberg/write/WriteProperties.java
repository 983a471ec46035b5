package io.pqstream.iceberg.write;

import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_SHRED_VARIANTS;
import static org.apache.iceberg.TableProperties.PARQUET_VARIANT_BUFFER_SIZE;

import io.pqstream.codec.CompressionLevels;
import io.pqstream.codec.Compressors;
import io.pqstream.format.Codec;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.write.ColumnOptions;
import io.pqstream.write.WriteOptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code write.parquet.*} as the writer's options. A key that is not known, or a value
 * that is not understood, throws {@link UnsupportedFileException}.
 */
final class WriteProperties {
  private static final String PREFIX = "write.parquet.";

  // Iceberg 1.12 has these three.
  private static final String TRACK_UNCOMPRESSED = PREFIX + "row-group-size-track-uncompressed";
  private static final String COLUMN_DICTIONARY = PREFIX + "dict-encoding-enabled.column.";
  private static final String ADAPTIVE_BLOOM_FILTER = PREFIX + "bloom-filter-adaptive-enabled";

  private static final Set<String> KEYS =
      Set.of(
          PARQUET_ROW_GROUP_SIZE_BYTES,
          PARQUET_PAGE_SIZE_BYTES,
          PARQUET_PAGE_ROW_LIMIT,
          PARQUET_PAGE_VERSION,
          PARQUET_DICT_SIZE_BYTES,
          PARQUET_COMPRESSION,
          PARQUET_COMPRESSION_LEVEL,
          PARQUET_BLOOM_FILTER_MAX_BYTES,
          PARQUET_SHRED_VARIANTS,
          TRACK_UNCOMPRESSED,
          // These have no effect: sizes are checked after every row, and filters always adapt.
          PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT,
          PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT,
          PARQUET_VARIANT_BUFFER_SIZE,
          ADAPTIVE_BLOOM_FILTER);

  private static final List<String> COLUMN_PREFIXES =
      List.of(
          PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX,
          PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX,
          PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX,
          PARQUET_COLUMN_STATS_ENABLED_PREFIX,
          COLUMN_DICTIONARY);

  private final Map<String, String> properties;

  WriteProperties(Map<String, String> properties, Schema schema) {
    this.properties = properties;
    for (String key : properties.keySet()) {
      if (key.startsWith(PREFIX)
          && !KEYS.contains(key)
          && COLUMN_PREFIXES.stream().noneMatch(key::startsWith)) {
        throw unknown(key);
      }
    }
    if (flag(PARQUET_SHRED_VARIANTS, false)
        && schema.columns().stream().anyMatch(column -> column.type().isVariantType())) {
      throw unknown(PARQUET_SHRED_VARIANTS);
    }
  }

  /** Takes pqstream's own limit on a row group's values, for which Iceberg has no property. */
  WriteOptions file(long rowGroupDataSize) {
    int rowGroupSize = size(PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
    Set<String> version2 = Set.of("v2", "PARQUET_2_0");
    String version =
        value(
            PARQUET_PAGE_VERSION,
            "v1",
            text -> text,
            text -> version2.contains(text) || Set.of("v1", "PARQUET_1_0").contains(text));
    WriteOptions usual = WriteOptions.DEFAULT;
    return new WriteOptions(
        size(PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
        size(PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
        rowGroupSize,
        flag(TRACK_UNCOMPRESSED, false)
            ? Math.min(rowGroupSize, rowGroupDataSize)
            : rowGroupDataSize,
        usual.rowGroupRows(),
        size(PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT),
        version2.contains(version),
        usual.checksums(),
        usual.statisticsLength(),
        size("parquet.columnindex.truncate.length", usual.indexLength()));
  }

  /** Returns the options of a leaf by its full name in the table, which a variant's parts lack. */
  ColumnOptions column(@Nullable String name) {
    Codec codec =
        value(
            PARQUET_COMPRESSION,
            codec(PARQUET_COMPRESSION_DEFAULT),
            WriteProperties::codec,
            Compressors::supports);
    int level = CompressionLevels.defaultLevel(codec);
    if (CompressionLevels.hasLevels(codec)) {
      level =
          value(
              PARQUET_COMPRESSION_LEVEL,
              level,
              text -> CompressionLevels.check(codec, Integer.parseInt(text)),
              checked -> true);
    }
    boolean dictionary = flag("parquet.enable.dictionary", true);
    return new ColumnOptions(
        codec,
        level,
        name == null ? dictionary : flag(COLUMN_DICTIONARY + name, dictionary),
        name == null || flag(PARQUET_COLUMN_STATS_ENABLED_PREFIX + name, true),
        /* sizeStatistics= */ true,
        name != null && flag(PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + name, false)
            ? bloomFilter(name)
            : null);
  }

  private ColumnOptions.BloomFilter bloomFilter(String name) {
    return new ColumnOptions.BloomFilter(
        value(PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX + name, 0L, Long::valueOf, count -> count > 0),
        value(
            PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + name,
            PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT,
            Double::valueOf,
            rate -> rate > 0 && rate < 1),
        size(PARQUET_BLOOM_FILTER_MAX_BYTES, PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT));
  }

  private static Codec codec(String name) {
    return Codec.valueOf(name.toUpperCase(Locale.ROOT));
  }

  private boolean flag(String key, boolean otherwise) {
    return value(key, otherwise, Boolean::valueOf, any -> true);
  }

  private int size(String key, int otherwise) {
    return value(key, otherwise, Integer::valueOf, size -> size > 0);
  }

  private <T> T value(String key, T otherwise, Function<String, T> parser, Predicate<T> isValid) {
    String text = properties.get(key);
    if (text == null) {
      return otherwise;
    }
    T value;
    try {
      value = parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw unknown(key);
    }
    if (!isValid.test(value)) {
      throw unknown(key);
    }
    return value;
  }

  private UnsupportedFileException unknown(String key) {
    return new UnsupportedFileException(
        "pqstream's writer does not know " + key + "=" + properties.get(key));
  }
}
