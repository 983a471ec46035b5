package io.pqstream.benchmarks.jmh;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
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

/**
 * Times a {@link ColumnScan} by Spark's reader in even iterations and by pqstream in odd ones, so
 * that a machine's drift falls on both alike.
 *
 * <p>Each reader has its own copy of every class. With one copy, the two kinds of vector would keep
 * each other's getters from being inlined, which no real query suffers.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class ScanBenchmark {
  private record Reader(ClassLoader classes, Callable<?> scan) {}

  @Param public ColumnCase column = ColumnCase.BOOLEAN;

  private final List<Reader> readers = new ArrayList<>();
  private int iteration = -1;

  @Setup
  public void load() throws IOException, ReflectiveOperationException {
    readers.add(isolated(true));
    readers.add(isolated(false));
  }

  @Setup(Level.Iteration)
  public void changeReader() {
    iteration++;
  }

  @Benchmark
  public Object scan() throws Exception {
    Reader reader = readers.get(iteration % 2);
    Thread.currentThread().setContextClassLoader(reader.classes());
    return reader.scan().call();
  }

  private Reader isolated(boolean bySpark) throws IOException, ReflectiveOperationException {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    ClassLoader classes =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    // Hadoop finds its classes and settings through this loader.
    Thread.currentThread().setContextClassLoader(classes);
    Object scan =
        classes
            .loadClass(ColumnScan.class.getName())
            .getMethod("of", String.class, boolean.class)
            .invoke(null, column.name(), bySpark);
    return new Reader(classes, (Callable<?>) scan);
  }
}
