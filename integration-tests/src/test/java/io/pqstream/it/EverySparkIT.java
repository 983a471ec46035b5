package io.pqstream.it;

import org.junit.jupiter.api.Tag;

/** The short suite, which CI repeats with the same jar on each supported Spark. */
@Tag("everySpark")
class EverySparkIT extends ShortSuite {
  @Override
  String master() {
    return "local[2]";
  }
}
