package io.pqstream.spark.conf;

import io.pqstream.format.Footer;

/** What to do with a date or instant so early that the Julian and Gregorian calendars disagree. */
public enum RebaseMode {
  /** Refuse it, since the file does not say which calendar it uses. */
  EXCEPTION,
  /** Convert it from the Julian calendar. */
  LEGACY,
  /** Take it as stored. */
  CORRECTED;

  static final Syntax<RebaseMode> SYNTAX =
      Syntax.choice("EXCEPTION, LEGACY or CORRECTED", RebaseMode.class);

  /**
   * Returns the mode for one file: this one, unless Spark wrote the file and so named its calendar.
   *
   * @param gregorianSince the first Spark to write Gregorian values; Spark compares it as text
   * @param julianKey the footer key by which a later Spark marks Julian values
   */
  public RebaseMode forFile(Footer footer, String gregorianSince, String julianKey) {
    String writer = footer.keyValue("org.apache.spark.version");
    if (writer == null) {
      return this;
    }
    boolean julian = writer.compareTo(gregorianSince) < 0 || footer.keyValue(julianKey) != null;
    return julian ? LEGACY : CORRECTED;
  }
}
