package io.pqstream.read;

import java.io.Serializable;

/**
 * How a task reads, whatever the file.
 *
 * @param batchSize the most rows in a batch
 * @param filterRows drop rows that the filters reject before decoding their other columns
 * @param splitRowGroups let splits share a large row group by row range
 */
public record ReadOptions(
    int batchSize, Checksums checksums, boolean filterRows, boolean splitRowGroups)
    implements Serializable {
  public static final ReadOptions DEFAULT = new ReadOptions(4096, Checksums.VERIFY, true, true);

  /** When the CRC of a page is checked. */
  public enum Checksums {
    IGNORE,
    /** As the page is read. A streamed page yields rows before its CRC is known. */
    VERIFY,
    /** Before the page yields a row, which reads a streamed page twice. */
    VERIFY_FIRST
  }
}
