package io.pqstream.property;

import io.pqstream.it.harness.SparkJvm;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries of random folders, through both routes of the packaged jar, against Spark's own
 * reader. {@code -Dpqstream.seed} gives the first seed and {@code -Dpqstream.tries} their number.
 */
@Tag("everySpark")
class RandomQueriesIT {
  static LongStream seeds() {
    long first = Long.getLong("pqstream.seed", 1);
    return LongStream.range(first, first + Integer.getInteger("pqstream.tries", 6));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void bothRoutesAgreeWithSpark(long seed, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) {
    SparkJvm.shared().run(spark -> new RandomCase(spark, seed, folder).check());
  }
}
