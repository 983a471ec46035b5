package io.pqstream.cli;

import java.io.PrintWriter;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Shows how long work is going. On a terminal it is one line that is redrawn and then erased; in a
 * log, a new line every few seconds. Short work shows nothing.
 */
final class Progress extends TimerTask {
  private static final boolean TERMINAL = isTerminal();
  private static final long PERIOD_MILLIS = TERMINAL ? 500 : 5000;

  private final PrintWriter err;
  private final Supplier<String> state;
  private final long start = System.nanoTime();
  private int drawn;
  private boolean finished;

  private Progress(PrintWriter err, Supplier<String> state) {
    this.err = err;
    this.state = state;
  }

  /** Does {@code work}, while another thread polls {@code state}. */
  static <T> T during(PrintWriter err, Supplier<String> state, Callable<T> work) throws Exception {
    Progress progress = new Progress(err, state);
    Timer timer = new Timer("pqstream-progress", true);
    timer.schedule(progress, PERIOD_MILLIS, PERIOD_MILLIS);
    try {
      return work.call();
    } finally {
      timer.cancel();
      progress.erase();
    }
  }

  @Override
  public synchronized void run() {
    if (finished) {
      return;
    }
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
    String line = "  " + state.get() + ", " + seconds + " s";
    if (TERMINAL) {
      err.print("\r" + line + " ".repeat(Math.max(0, drawn - line.length())));
      drawn = line.length();
    } else {
      err.println(line);
    }
    err.flush();
  }

  private synchronized void erase() {
    finished = true;
    if (drawn > 0) {
      err.print("\r" + " ".repeat(drawn) + "\r");
      err.flush();
    }
  }

  /** Java 22 to 24 have a console even without a terminal, so they get the form for logs. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    int java = Runtime.version().feature();
    return System.console() != null && (java < 22 || java > 24);
  }
}
