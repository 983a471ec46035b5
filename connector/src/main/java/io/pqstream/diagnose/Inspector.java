package io.pqstream.diagnose;

import io.pqstream.diagnose.FileReport.Contents;
import io.pqstream.diagnose.FileReport.Verdict;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.PageHeaderReader;
import io.pqstream.format.PageInfo;
import io.pqstream.format.SchemaNode;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FetchOptions;
import io.pqstream.io.FileSource;
import io.pqstream.io.FileSources;
import io.pqstream.io.FileVersion;
import io.pqstream.read.FileScan;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;

/** Walks the page headers of files. It never reads the body of a page. */
public final class Inspector {
  /** Twice what Spark's writer aims for. */
  private static final long LARGE_ROW_GROUP = 256L << 20;

  private final FileSources sources;
  private final PageHeaderReader headers = new PageHeaderReader();

  public Inspector(Configuration hadoop) {
    this.sources = new FileSources(hadoop, FetchOptions.DEFAULT);
  }

  /** Reports on a file, even a damaged, forbidden or deleted one. A storage fault is thrown. */
  public FileReport inspect(FileVersion file) throws IOException {
    try (FileSource source = sources.open(file)) {
      Footer footer = sources.footer(source);
      String unsupported = FileScan.whyUnsupported(footer);
      Verdict verdict = unsupported == null ? Verdict.STREAMS : Verdict.FALLS_BACK;
      return new FileReport(file, verdict, unsupported, survey(source, footer));
    } catch (UnsupportedFileException e) {
      return new FileReport(file, Verdict.FALLS_BACK, e.getMessage(), null);
    } catch (CorruptFileException e) {
      return new FileReport(file, Verdict.UNREADABLE, e.getMessage(), null);
    } catch (FileNotFoundException
        | NoSuchFileException
        | AccessDeniedException
        | AccessControlException e) {
      String reason = "Cannot read " + file.path() + ": " + Failures.oneLine(e);
      return new FileReport(file, Verdict.UNREADABLE, reason, null);
    }
  }

  private Contents survey(FileSource source, Footer footer) throws IOException {
    List<SchemaNode> leaves = footer.schema().leaves();
    List<ColumnSurvey> columns = leaves.stream().map(ColumnSurvey::new).toList();
    int groups = footer.rowGroups().size();
    long largestGroup = 0;
    for (int index = 0; index < groups; index++) {
      RowGroup group = footer.rowGroups().get(index);
      if (group.getNum_rows() == 0) {
        continue;
      }
      largestGroup = Math.max(largestGroup, footer.extent(index).length());
      for (SchemaNode leaf : leaves) {
        // The headers of an encrypted column are encrypted too.
        if (!group.getColumns().get(leaf.leafIndex()).isSetCrypto_metadata()) {
          try {
            surveyChunk(source, footer, index, leaf, columns.get(leaf.leafIndex()));
          } catch (CorruptFileException e) {
            throw e.in("column " + leaf).in("row group " + index).in(source.name());
          }
        }
      }
    }
    return new Contents(
        footer.metadata().getCreated_by(),
        footer.firstRow(groups),
        groups,
        columns.stream().map(ColumnSurvey::report).toList(),
        largestGroup < LARGE_ROW_GROUP ? List.of() : List.of(largeRowGroup(largestGroup)));
  }

  private void surveyChunk(
      FileSource source, Footer footer, int rowGroup, SchemaNode leaf, ColumnSurvey column)
      throws IOException {
    ColumnMetaData chunk = footer.chunk(rowGroup, leaf);
    long position = footer.pages(chunk).start();
    long dataBytes = 0;
    for (long values = 0; values < chunk.getNum_values(); ) {
      PageInfo page = headers.read(source, position, footer.dataEnd());
      column.addPage(page);
      if (page.isData()) {
        values += page.valueCount();
        dataBytes += page.uncompressedSize();
      }
      position = page.end();
    }
    column.addChunk(chunk.getCodec(), footer.rowGroups().get(rowGroup).getNum_rows(), dataBytes);
  }

  private static String largeRowGroup(long bytes) {
    return "A row group takes %s. Spark's reader loads all it needs of one before the first row."
        .formatted(Text.size(bytes));
  }
}
