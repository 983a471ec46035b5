package io.pqstream.spark.shim;

/** Scala has no checked exceptions: Spark throws and expects them where Java cannot declare any. */
public final class Unchecked {
  private Unchecked() {}

  /** Throws {@code failure} as it is. The return type lets callers write {@code throw}. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
