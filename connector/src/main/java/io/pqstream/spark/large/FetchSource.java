package io.pqstream.spark.large;

import java.io.Serializable;

/**
 * What a late fetch reads.
 *
 * @param tasks how many tasks the references are dealt to, or 0 if they come in the files' order
 */
record FetchSource(ValueSource values, long bytesPerRow, int tasks) implements Serializable {
  @Override
  public String toString() {
    return values.toString();
  }
}
