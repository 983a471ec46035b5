package io.pqstream.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import scala.collection.Iterator;

/** Picks the scan's peak memory, as the SQL tab shows it, from the first stage that reports it. */
final class PeakMemoryListener extends SparkListener {
  private static final String METRIC = "peak reader memory";

  private final CompletableFuture<Long> bytes = new CompletableFuture<>();

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    Iterator<AccumulableInfo> metrics = event.stageInfo().accumulables().valuesIterator();
    while (metrics.hasNext()) {
      AccumulableInfo metric = metrics.next();
      if (metric.name().contains(METRIC) && metric.value().isDefined()) {
        bytes.complete(Long.parseLong(metric.value().get().toString()));
      }
    }
  }

  /** Waits for the event, which Spark delivers a moment after the job returns. */
  long await() throws InterruptedException, ExecutionException, TimeoutException {
    return bytes.get(1, TimeUnit.MINUTES);
  }
}
