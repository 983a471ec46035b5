package io.pqstream.format;

import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file break the Parquet format. This type alone means corruption: a failure of the
 * network, the disk or the heap never takes it.
 *
 * <p>Whoever finds the fault states it, and callers that know where they are add the place.
 */
public final class CorruptFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String fault;
  private String place = "";

  public CorruptFileException(String fault) {
    this(fault, null);
  }

  public CorruptFileException(String fault, @Nullable Throwable cause) {
    super(fault, cause);
    this.fault = fault;
  }

  /** Adds a place that encloses those named so far, such as {@code "row group 3"}. */
  public CorruptFileException in(String enclosing) {
    place = place.isEmpty() ? enclosing : enclosing + ", " + place;
    return this;
  }

  @Override
  public String getMessage() {
    return place.isEmpty() ? fault : "Cannot read " + place + ": " + fault;
  }
}
