package io.pqstream.spark;

import io.pqstream.delta.DeltaWrites;
import io.pqstream.iceberg.IcebergSupport;
import io.pqstream.iceberg.task.IcebergCounters;
import io.pqstream.spark.batches.BatchDefaults;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * The one switch: name this class in {@code spark.plugins}. It adds {@link PqStreamExtensions} to
 * the extensions that are set, and serves Delta and Iceberg tables where those libraries are
 * present.
 */
public final class PqStreamPlugin implements SparkPlugin {
  private static final String EXTENSIONS = "spark.sql.extensions";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      private final IcebergCounters.OnDriver counters = new IcebergCounters.OnDriver();
      private @Nullable SparkContext started;

      @Override
      public Map<String, String> init(SparkContext context, PluginContext plugin) {
        SparkConf conf = plugin.conf();
        String ours = PqStreamExtensions.class.getName();
        String others = conf.get(EXTENSIONS, "");
        if (!others.contains(ours)) {
          conf.set(EXTENSIONS, others.isBlank() ? ours : others + "," + ours);
        }
        BatchDefaults.install(conf);
        started = context;
        return counters.register(context);
      }

      /** By now the context has its scheduler. */
      @Override
      public void registerMetrics(String appId, PluginContext plugin) {
        BatchDefaults.boundIterators(Objects.requireNonNull(started));
        DeltaWrites.install(Objects.requireNonNull(started));
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext plugin, Map<String, String> fromDriver) {
        IcebergCounters.start(plugin, fromDriver);
      }

      /** Only a task's class loader is sure to see the jars that the application has added. */
      @Override
      public void onTaskStart() {
        IcebergSupport.install();
      }
    };
  }
}
