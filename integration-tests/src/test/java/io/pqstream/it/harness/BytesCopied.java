package io.pqstream.it.harness;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

/** Sums the metric {@code bytes copied}, as a user's listener sees it. */
public final class BytesCopied extends SparkListener {
  private final AtomicLong sum = new AtomicLong();

  private BytesCopied() {}

  public static long by(SparkSession spark, SparkJvm.Job work) throws Exception {
    BytesCopied listener = new BytesCopied();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      work.run(spark);
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
    return listener.sum.get();
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    for (var values = end.taskInfo().accumulables().iterator(); values.hasNext(); ) {
      var value = values.next();
      if (value.name().contains("bytes copied")) {
        sum.addAndGet((Long) value.update().get());
      }
    }
  }
}
