package io.pqstream.it.batches;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.Outcome;
import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.PySpark;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("ci")
class PythonBatchesIT {
  @Test
  void pythonGetsBatchesBoundedByBytes(@TempDir Path folder) throws Exception {
    Path script = Project.root().resolve("integration-tests/src/test/python/python_batches.py");
    ProcessBuilder submit =
        PySpark.tool(
            folder,
            "spark-submit",
            "--driver-memory=512m",
            "--conf=spark.plugins=io.pqstream.spark.PqStreamPlugin",
            script.toString());
    assertThat(Outcome.of(submit).successfulOutput()).containsPattern("Ran [1-9]\\d* tests");
  }
}
