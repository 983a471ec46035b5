package io.pqstream.it.jobs;

import io.pqstream.it.harness.SparkJvm;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Generated jobs over folders, by both routes. */
@Tag("everySpark")
class JobsIT {
  @TestFactory
  Stream<DynamicTest> theSwitchGivesSparksAnswer() {
    return GeneratedJobs.over(SparkJvm::startSwitched, 20, Source.PARQUET, Source.PQSTREAM);
  }
}
