package io.pqstream.spark.compat;

/** Scala has no checked exceptions: Spark throws and expects them where Java cannot declare any. */
final class Unchecked {
  private Unchecked() {}

  /** Throws {@code failure} as it is. The return type lets callers write {@code throw}. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
