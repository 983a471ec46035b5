package io.pqstream.diagnose;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** What the {@link Doctor} found, as lines to print. */
public final class Checkup implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ArrayList<String> lines = new ArrayList<>();
  private int warnings;
  private int failures;

  Checkup(String heading) {
    lines.add(Text.printable(heading));
  }

  void note(String subject, String detail) {
    add("", subject, detail);
  }

  void pass(String subject, String detail) {
    add("ok", subject, detail);
  }

  /** Adds something that pqstream can do without. */
  void warn(String subject, String detail) {
    warnings++;
    add("WARN", subject, detail);
  }

  void fail(String subject, String detail) {
    failures++;
    add("FAIL", subject, detail);
  }

  /** Passes with what {@code check} returns, or fails with what it throws. */
  void attempt(String subject, Callable<String> check) {
    try {
      pass(subject, check.call());
    } catch (Exception | LinkageError e) {
      fail(subject, Failures.oneLine(e));
    }
  }

  void append(Checkup section) {
    lines.add("");
    lines.addAll(section.lines);
    warnings += section.warnings;
    failures += section.failures;
  }

  private void add(String mark, String subject, String detail) {
    lines.add(
        Text.printable(String.format(Locale.ROOT, "  %-4s  %-18s %s", mark, subject, detail)));
  }

  public int failures() {
    return failures;
  }

  @Override
  public String toString() {
    List<String> all = new ArrayList<>(lines);
    all.add("");
    all.add(
        failures + warnings == 0
            ? "All checks passed."
            : Text.count(failures, "failure") + " and " + Text.count(warnings, "warning") + ".");
    return String.join("\n", all);
  }
}
