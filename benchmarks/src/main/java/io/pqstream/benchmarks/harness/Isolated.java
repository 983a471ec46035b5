package io.pqstream.benchmarks.harness;

import io.pqstream.PqStream;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A private copy of every class, Spark's too. The JIT compiles it for its own work alone, and it
 * may hold another pqstream jar. Only the JDK's types cross to it and back.
 */
public final class Isolated implements AutoCloseable {
  private final ClassLoader classes;

  /** Puts {@code jar} in the place of the current one. */
  public Isolated(Path jar) throws IOException {
    List<URL> classPath = new ArrayList<>(List.of(jar.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!Files.isSameFile(Path.of(entry), currentJar())) {
        classPath.add(Path.of(entry).toUri().toURL());
      }
    }
    classes =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** Returns the jar that was built from this checkout. */
  public static Path currentJar() {
    try {
      return Path.of(PqStream.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the work that a public static method makes from strings, in this copy. */
  public Callable<?> work(Class<?> type, String method, String... arguments)
      throws ReflectiveOperationException {
    Callable<?> work = (Callable<?>) invoke(type, method, arguments);
    return () -> {
      enter();
      return work.call();
    };
  }

  /** Stops this copy's Spark, if it started one. */
  @Override
  public void close() throws ReflectiveOperationException {
    invoke(LocalSpark.class, "stop");
  }

  private Object invoke(Class<?> type, String method, String... arguments)
      throws ReflectiveOperationException {
    Class<?>[] types = new Class<?>[arguments.length];
    Arrays.fill(types, String.class);
    enter();
    return classes
        .loadClass(type.getName())
        .getMethod(method, types)
        .invoke(null, (Object[]) arguments);
  }

  /** Spark and Hadoop find their classes and settings through the thread's loader. */
  private void enter() {
    Thread.currentThread().setContextClassLoader(classes);
  }
}
