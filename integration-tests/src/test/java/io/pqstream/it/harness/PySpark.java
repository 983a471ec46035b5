package io.pqstream.it.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The PySpark that {@code PYSPARK_PYTHON} names. A test that needs it is skipped without it. */
public final class PySpark {
  private PySpark() {}

  /** Returns a program of the Spark distribution that comes with PySpark, with the jar attached. */
  public static ProcessBuilder tool(Path directory, String tool, String... arguments)
      throws IOException, InterruptedException {
    String python = System.getenv("PYSPARK_PYTHON");
    assumeTrue(python != null, "PYSPARK_PYTHON must name a Python with PySpark, as in .ci/run");
    String home =
        Outcome.of(new ProcessBuilder(python, "-c", "import pyspark; print(pyspark.__path__[0])"))
            .successfulOutput()
            .strip();
    List<String> command = new ArrayList<>(List.of(home + "/bin/" + tool));
    command.addAll(List.of("--master=local[2]", "--driver-memory=1g", "--jars=" + Project.jar()));
    command.addAll(List.of("--conf=spark.ui.enabled=false"));
    command.addAll(List.of(arguments));
    ProcessBuilder process = new ProcessBuilder(command).directory(directory.toFile());
    process.environment().put("SPARK_HOME", home);
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return process;
  }
}
