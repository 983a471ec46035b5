package io.pqstream.spark.shim;

import io.pqstream.format.UnsupportedFileException;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Calls the static methods behind types that only Spark 4 has. */
final class Spark4 {
  private Spark4() {}

  /**
   * Finds a method of a class under {@code org.apache.spark}.
   *
   * @throws UnsupportedFileException if it is absent, which leaves the file to Spark's reader
   */
  static Method method(String owner, String name, Class<?>... parameters) {
    try {
      return Class.forName("org.apache.spark." + owner).getMethod(name, parameters);
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new UnsupportedFileException(
          "its types need " + owner + "." + name + ", which " + SparkInternal.runtime() + " lacks");
    }
  }

  /** Returns a class under {@code org.apache.spark}, or null if the running Spark lacks it. */
  static @Nullable Class<?> find(String name) {
    try {
      return Class.forName("org.apache.spark." + name);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** Calls a method, and throws what it throws. */
  static Object call(Method method, Object... arguments) {
    return Objects.requireNonNull(ByName.invoke(method, null, arguments));
  }
}
