package io.pqstream.spark.v2;

import io.pqstream.io.FileVersion;
import io.pqstream.spark.task.FileSplit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file as the listing saw it.
 *
 * @param uri the path as {@code input_file_name()} spells it
 * @param partitionValues in the order of the partition schema, as Spark holds them in a row
 * @param blocks where the bytes are, if the file system says
 */
public record DataFile(
    FileVersion version, String uri, List<@Nullable Object> partitionValues, List<Block> blocks) {

  /** The hosts that store the bytes from {@code start} up to {@code end}. */
  public record Block(long start, long end, List<String> hosts) {}

  FileSplit split(long start, long length) {
    return new FileSplit(version, uri, start, length, partitionValues);
  }
}
