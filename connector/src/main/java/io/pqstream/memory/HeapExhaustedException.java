package io.pqstream.memory;

import org.jspecify.annotations.Nullable;

/** The heap cannot hold something that must be held whole, such as one row. Not corruption. */
public final class HeapExhaustedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long bytesNeeded;

  HeapExhaustedException(long bytesNeeded, @Nullable Throwable cause) {
    this("An allocation", bytesNeeded, cause);
  }

  /** Says that {@code subject}, such as a row of a named column and file, does not fit. */
  public HeapExhaustedException(String subject, long bytesNeeded, @Nullable Throwable cause) {
    super(
        subject
            + " needs "
            + bytesNeeded
            + " bytes, which the heap of "
            + (Runtime.getRuntime().maxMemory() >> 20)
            + " MiB cannot hold. Raise spark.executor.memory (spark.driver.memory in local mode),"
            + " run fewer tasks at once, or leave the column out."
            + (cause instanceof OutOfMemoryError ? " The JVM said: " + cause.getMessage() : ""),
        // Spark ends an executor that finds an OutOfMemoryError among the causes of a failure.
        cause instanceof OutOfMemoryError ? null : cause);
    this.bytesNeeded = bytesNeeded;
  }

  public long bytesNeeded() {
    return bytesNeeded;
  }
}
