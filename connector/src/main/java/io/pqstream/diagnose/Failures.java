package io.pqstream.diagnose;

import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import org.apache.spark.SparkThrowable;

/** Finds, under Spark's wrappers, the one line that says what went wrong. */
public final class Failures {
  /** How Spark starts the messages that only say that something else failed. */
  private static final Pattern WRAPPER =
      Pattern.compile(
          "Job aborted|Exception thrown in awaitResult|Multiple failures|Task failed while writing"
              + "|Encountered error while reading|\\[(TASK_WRITE_FAILED|FAILED_READ_FILE.NO_HINT)"
              + "|\\[FAILED_TO_CREATE_PLAN_FOR_DIRECT_QUERY");

  /** What Scala appends where Spark has no case for an error, as for running out of memory. */
  private static final Pattern MATCH_ERROR_SUFFIX = Pattern.compile(" \\(of class [\\w.$]+\\)$");

  private Failures() {}

  /** Returns a line that is safe to print. */
  public static String oneLine(Throwable failure) {
    Throwable telling = failure;
    while (telling.getCause() != null && isWrapper(telling)) {
      telling = telling.getCause();
    }
    String message = telling.getMessage();
    // Errors, and the JDK's file and network exceptions, leave the fault to their class's name.
    if (message == null || telling instanceof Error || !message.contains(" ")) {
      message = telling.getClass().getSimpleName() + (message == null ? "" : ": " + message);
    }
    String line = message.strip().lines().findFirst().orElse("").strip();
    return Text.printable(MATCH_ERROR_SUFFIX.matcher(line).replaceFirst(""));
  }

  private static boolean isWrapper(Throwable failure) {
    String message = failure.getMessage();
    return message == null
        || failure instanceof ExecutionException
        || failure instanceof UncheckedIOException
        || message.equals(String.valueOf(failure.getCause()))
        || (failure instanceof SparkThrowable && WRAPPER.matcher(message).lookingAt());
  }
}
