package io.pqstream.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.shim.SparkInternal;
import io.pqstream.testing.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  @Test
  void warnsOfAMissingInternalAndLeavesNothingBehind(@TempDir Path scratch) {
    System.setProperty(SparkInternal.DISABLED, SparkInternal.INPUT_FILE_NAME.name());
    try {
      Checkup checkup = Doctor.examine(SharedSpark.session(), scratch.toString());
      assertThat(checkup.toString())
          .containsSubsequence("Driver", "InputFileBlockHolder", "Executor", "InputFileBlockHolder")
          .endsWith("0 failures and 2 warnings.");
      assertThat(scratch).isEmptyDirectory();
    } finally {
      System.clearProperty(SparkInternal.DISABLED);
    }
  }

  @Test
  void reportsAFailedRoundTripInsteadOfThrowing(@TempDir Path folder) throws IOException {
    Path notAFolder = Files.createFile(folder.resolve("file"));
    Checkup checkup = Doctor.examine(SharedSpark.session(), notAFolder.toString());
    assertThat(checkup.failures()).isOne();
    assertThat(checkup.toString()).containsPattern("Query\n  FAIL  round trip");
  }
}
