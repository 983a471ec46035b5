package io.pqstream.spark.batches;

import io.pqstream.spark.conf.PqStreamOptions;
import io.pqstream.spark.conf.Setting;
import io.pqstream.spark.shim.DriverLine;
import io.pqstream.spark.shim.IteratorTasks;
import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.spark.shim.SparkVersion;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.columnar.DefaultCachedBatchSerializer;
import org.apache.spark.sql.internal.StaticSQLConf;
import scala.Tuple2;

/** How the plug-in bounds batches from the start. Settings that the user made stay. */
public final class BatchDefaults {
  private static final String SERIALIZER = "spark.sql.cache.serializer";

  private BatchDefaults() {}

  public static void install(SparkConf conf) {
    if (!PqStreamOptions.isOn(Setting.BOUND_BATCHES, startUpSettings(conf), Map.of())) {
      return;
    }
    // With this limit of Spark's own, no plain UDF's input needs to pause.
    if (SparkVersion.isAtLeast(4, 3)) {
      conf.setIfMissing(Transport.PICKLE.bytesSetting, String.valueOf(Transport.BATCH_BYTES));
    }
    // The serializer must not load before it is known to link, and a vendor may have its own.
    if (SparkVersion.isApacheRelease()
        && SparkInternal.CACHE_FORMAT.isLinked()
        && StaticSQLConf.SPARK_CACHE_SERIALIZER()
            .defaultValueString()
            .equals(DefaultCachedBatchSerializer.class.getName())) {
      conf.setIfMissing(SERIALIZER, PiecewiseCacheSerializer.class.getName());
    }
  }

  /** Acts on all sessions of a context whose scheduler has started. */
  public static void boundIterators(SparkContext context) {
    SparkConf conf = context.getConf();
    if (PqStreamOptions.isOn(Setting.BOUND_BATCHES, startUpSettings(conf), Map.of())
        && !conf.getBoolean("spark.kryo.registrationRequired", false)
        && SparkVersion.isApacheRelease()
        && SparkInternal.LOCAL_ITERATORS.isLinked()) {
      DriverLine driver = DriverLine.open();
      if (driver != null) {
        IteratorTasks.intercept(
            context,
            (encoding, result) -> new PiecewiseResult(encoding, Spool.open(driver, result)));
      }
    }
  }

  private static Map<String, String> startUpSettings(SparkConf conf) {
    return Arrays.stream(conf.getAll()).collect(Collectors.toMap(Tuple2::_1, Tuple2::_2));
  }
}
