package io.pqstream.iceberg.fetch;

import io.pqstream.iceberg.read.StreamingReadBuilder;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.plan.scan.ValueReader;
import io.pqstream.spark.plan.scan.ValueSource;
import io.pqstream.write.LonePages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * A field of an Iceberg table, read through its FileIO and its format models.
 *
 * @param table a copy that can be sent to executors
 * @param projection the column that holds it, and then {@code _pos}
 */
record TableValues(Table table, Schema projection) implements ValueSource {
  @Override
  public Readers prepare(SparkSession spark, int readers) {
    Broadcast<Table> shared =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(table);
    Schema columns = projection;
    return () -> new Reader(shared.value(), columns);
  }

  /** A copy of a table equals no other. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableValues that
        && table.location().equals(that.table.location())
        && projection.sameSchema(that.projection);
  }

  @Override
  public int hashCode() {
    return table.location().hashCode();
  }

  @Override
  public String toString() {
    return "pqstream " + table.name();
  }

  private static final class Reader implements ValueReader {
    private static final Map<String, FileFormat> BY_MAGIC =
        Map.of("ORC", FileFormat.ORC, "Obj", FileFormat.AVRO);

    private final Table table;
    private final Schema projection;
    private CloseableIterable<InternalRow> file = CloseableIterable.empty();
    private Iterator<InternalRow> rows = Collections.emptyIterator();

    Reader(Table table, Schema projection) {
      this.table = table;
      this.projection = projection;
    }

    @Override
    public void start(String path, long length, long micros, RowSelection wanted)
        throws IOException {
      close();
      InputFile input = table.io().newInputFile(path);
      try {
        open(input, FileFormat.PARQUET, wanted);
      } catch (RuntimeException e) {
        // Only the manifests name a file's format, which its suffix need not tell.
        FileFormat other = otherFormat(input, e);
        close();
        open(input, other, wanted);
      }
    }

    /** Returns the format that a file's first bytes show, or else throws the given failure. */
    private static FileFormat otherFormat(InputFile input, RuntimeException asParquet) {
      try (InputStream in = input.newStream()) {
        FileFormat found = BY_MAGIC.get(new String(in.readNBytes(3), StandardCharsets.US_ASCII));
        if (found != null) {
          return found;
        }
      } catch (IOException | RuntimeException e) {
        asParquet.addSuppressed(e);
      }
      throw asParquet;
    }

    private void open(InputFile input, FileFormat format, RowSelection wanted) {
      ReadBuilder<InternalRow, ?> builder = builder(input, format);
      if (builder instanceof StreamingReadBuilder<?, ?> streaming) {
        streaming.select(wanted);
      }
      file = builder.build();
      rows = file.iterator();
    }

    private ReadBuilder<InternalRow, ?> builder(InputFile input, FileFormat format) {
      ReadBuilder<InternalRow, ?> builder =
          FormatModelRegistry.readBuilder(format, InternalRow.class, input);
      String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
      if (mapping != null) {
        builder.withNameMapping(NameMappingParser.fromJson(mapping));
      }
      return builder.project(projection).idToConstant(Map.of()).reuseContainers();
    }

    @Override
    public @Nullable LonePages lonePages(String path, long length, long micros) {
      return builder(table.io().newInputFile(path), FileFormat.PARQUET)
              instanceof StreamingReadBuilder<?, ?> streaming
          ? streaming.lonePages()
          : null;
    }

    @Override
    public @Nullable InternalRow next() {
      return rows.hasNext() ? rows.next() : null;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
