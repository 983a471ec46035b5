package io.pqstream.spark.batches;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.shim.SparkVersion;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer;
import org.apache.spark.sql.internal.StaticSQLConf;
import scala.Tuple2;

/** Installs {@link PiecewiseCacheSerializer}, which must not load before it is known to link. */
public final class CacheSupport {
  private static final String SETTING = "spark.sql.cache.serializer";

  private CacheSupport() {}

  /** Names the serializer in {@code conf}, unless the user has chosen one or a vendor may have. */
  public static void install(SparkConf conf) {
    if (!conf.contains(SETTING)
        && SparkVersion.isApacheRelease()
        && PqStreamOptions.isOn(Setting.BOUND_BATCHES, startUpSettings(conf), Map.of())
        && SparkInternal.CACHE_FORMAT.isLinked()
        && StaticSQLConf.SPARK_CACHE_SERIALIZER()
            .defaultValueString()
            .equals(DefaultCachedBatchSerializer.class.getName())) {
      conf.set(SETTING, PiecewiseCacheSerializer.class.getName());
    }
  }

  private static Map<String, String> startUpSettings(SparkConf conf) {
    return Arrays.stream(conf.getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2));
  }
}
