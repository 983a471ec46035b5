package io.pqstream.benchmarks.jmh;

import io.pqstream.benchmarks.harness.Isolated;
import io.pqstream.benchmarks.harness.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Times a scan of one column by one reader in even iterations and by another in odd ones, so that a
 * machine's drift falls on both alike.
 *
 * <p>Each reader has its own copy of every class. With one copy, the two kinds of vector would keep
 * each other's getters from being inlined, which no real query suffers.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class ScanBenchmark {
  /** The two readers. The other jar is that of {@link Settings#otherJar}. */
  public enum Readers {
    SPARK_AND_PQSTREAM,
    OTHER_AND_CURRENT_JAR,
    OTHER_JAR_TWICE
  }

  @Param public ColumnCase column = ColumnCase.BOOLEAN;

  @Param("SPARK_AND_PQSTREAM")
  public Readers readers = Readers.SPARK_AND_PQSTREAM;

  private final List<Isolated> copies = new ArrayList<>();
  private final List<Callable<?>> scans = new ArrayList<>();
  private int iteration = -1;

  @Setup
  public void load() throws Exception {
    Path current = Isolated.currentJar();
    if (readers == Readers.SPARK_AND_PQSTREAM) {
      add(current, ColumnScan.class, "bySpark");
      add(current, ColumnScan.class, "byPqStream");
    } else {
      Path other = Settings.otherJar().orElseThrow();
      add(other, SourceScan.class, "of");
      add(readers == Readers.OTHER_JAR_TWICE ? other : current, SourceScan.class, "of");
    }
    if (!scans.get(0).call().equals(scans.get(1).call())) {
      throw new IllegalStateException("The readers' checksums of " + column.label() + " differ");
    }
  }

  @Setup(Level.Iteration)
  public void changeReader() {
    iteration++;
  }

  @Benchmark
  public Object scan() throws Exception {
    return scans.get(iteration % 2).call();
  }

  @TearDown
  public void close() throws ReflectiveOperationException {
    for (Isolated copy : copies) {
      copy.close();
    }
  }

  private void add(Path jar, Class<?> type, String method)
      throws IOException, ReflectiveOperationException {
    Isolated copy = new Isolated(jar);
    copies.add(copy);
    scans.add(copy.work(type, method, column.name()));
  }
}
