package io.pqstream.read;

import io.pqstream.format.ByteRange;
import io.pqstream.format.Footer;
import io.pqstream.io.FileSource;
import io.pqstream.read.bind.Projection;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.sources.Filter;

/** Lets tests in other packages share small row groups among splits, as only large ones are. */
public record SmallPieces(long bytes) {
  public FileScan open(
      ReadContext context,
      FileSource file,
      Footer footer,
      Projection projection,
      List<Filter> filters,
      ByteRange split)
      throws IOException {
    return FileScan.open(context, file, footer, projection, filters, split, bytes);
  }
}
