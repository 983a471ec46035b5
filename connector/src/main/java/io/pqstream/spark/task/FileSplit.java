package io.pqstream.spark.task;

import io.pqstream.format.ByteRange;
import io.pqstream.io.FileVersion;
import io.pqstream.spark.v2.DataFile;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a {@link DataFile} that one task reads. It carries the status, to save a request. */
public record FileSplit(
    FileVersion version,
    String uri,
    long start,
    long length,
    List<@Nullable Object> partitionValues)
    implements Serializable {

  public ByteRange range() {
    return new ByteRange(start, start + length);
  }
}
