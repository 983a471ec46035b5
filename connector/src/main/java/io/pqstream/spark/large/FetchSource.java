package io.pqstream.spark.large;

import java.io.Serializable;
import java.util.Map;
import org.apache.spark.sql.types.StructType;

/**
 * What a late fetch reads.
 *
 * @param columns as the files hold them
 * @param checksTimes false where the times come from a table's log, and its files never change
 * @param tasks how many tasks the references are dealt to, or 0 if they come in the files' order
 */
record FetchSource(
    String name,
    StructType columns,
    Map<String, String> options,
    boolean checksTimes,
    long bytesPerRow,
    int tasks)
    implements Serializable {
  /** Leaves out the options, which may hold secrets. */
  @Override
  public String toString() {
    return "pqstream " + name;
  }
}
