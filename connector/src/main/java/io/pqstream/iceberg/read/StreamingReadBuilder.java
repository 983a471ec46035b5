package io.pqstream.iceberg.read;

import io.pqstream.format.ByteRange;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.open.FileSources;
import io.pqstream.read.plan.RowSelection;
import io.pqstream.spark.report.Fallback;
import io.pqstream.spark.vector.ConstantView;
import io.pqstream.write.LonePages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Notes a request, and tells Iceberg's own builder the same if the file falls back. */
public final class StreamingReadBuilder<D, S> implements ReadBuilder<D, S> {
  private final ReadBuilder<D, S> stock;
  private final FormatModel<?, ?> stockRows;

  /** What Iceberg has asked, of the things that a builder of rows also takes. */
  private final List<Consumer<ReadBuilder<?, ?>>> calls = new ArrayList<>();

  private final Class<? extends D> type;
  private final InputFile file;
  private final TaskReads reads;
  private ByteRange split = new ByteRange(0, Long.MAX_VALUE);
  private @Nullable Schema projection;
  private @Nullable Expression filter;
  private boolean caseSensitive = true;
  private Map<Integer, ?> constants = Map.of();
  private @Nullable NameMapping nameMapping;
  private @Nullable Integer batchSize;
  private RowSelection selection = RowSelection.ALL;
  private boolean reusesContainers;
  private @Nullable String unknownOption;

  /** Takes Iceberg's model of rows, and the type that is read: Spark's row or its batch. */
  public StreamingReadBuilder(
      ReadBuilder<D, S> stock,
      FormatModel<?, ?> stockRows,
      Class<? extends D> type,
      InputFile file,
      TaskReads reads) {
    this.stock = stock;
    this.stockRows = stockRows;
    this.type = type;
    this.file = file;
    this.reads = reads;
  }

  /**
   * Lets the read leave out all other rows. Iceberg's own reader, if it takes the file, will not.
   */
  public void select(RowSelection rows) {
    selection = rows;
  }

  @Override
  public ReadBuilder<D, S> split(long start, long length) {
    split = new ByteRange(start, start + length);
    return note(builder -> builder.split(start, length));
  }

  @Override
  public ReadBuilder<D, S> project(Schema schema) {
    projection = schema;
    return note(builder -> builder.project(schema));
  }

  @Override
  public ReadBuilder<D, S> engineProjection(S schema) {
    stock.engineProjection(schema);
    unknownOption = "engineProjection";
    return this;
  }

  @Override
  public ReadBuilder<D, S> caseSensitive(boolean isSensitive) {
    caseSensitive = isSensitive;
    return note(builder -> builder.caseSensitive(isSensitive));
  }

  @Override
  public ReadBuilder<D, S> filter(@Nullable Expression expression) {
    filter = expression;
    return note(builder -> builder.filter(expression));
  }

  @Override
  public ReadBuilder<D, S> set(String key, String value) {
    unknownOption = key;
    return note(builder -> builder.set(key, value));
  }

  @Override
  public ReadBuilder<D, S> reuseContainers() {
    reusesContainers = true;
    return note(builder -> builder.reuseContainers());
  }

  @Override
  public ReadBuilder<D, S> recordsPerBatch(int rows) {
    stock.recordsPerBatch(rows);
    batchSize = rows;
    return this;
  }

  @Override
  public ReadBuilder<D, S> idToConstant(Map<Integer, ?> values) {
    constants = values;
    return note(builder -> builder.idToConstant(values));
  }

  @Override
  public ReadBuilder<D, S> withNameMapping(@Nullable NameMapping mapping) {
    nameMapping = mapping;
    return note(builder -> builder.withNameMapping(mapping));
  }

  @Override
  public CloseableIterable<D> build() {
    CloseableGroup opened = new CloseableGroup();
    return CloseableIterable.combine(
        () -> {
          try {
            CloseableIterator<D> iterator =
                reads.task().open(file.location(), this::stream, this::fallBack);
            opened.addCloseable(iterator);
            return iterator;
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + file.location() + ": " + e, e);
          }
        },
        opened);
  }

  private ReadBuilder<D, S> note(Consumer<ReadBuilder<?, ?>> call) {
    calls.add(call);
    return this;
  }

  /**
   * Iceberg has no vectors for nested columns, so where pqstream has promised them, each of its
   * rows is a batch. More would have to be copied, and could be of any size.
   */
  private CloseableIterator<D> fallBack() {
    if (type != ColumnarBatch.class
        || projection == null
        || projection.columns().stream().allMatch(StreamingReadBuilder::isFlat)) {
      calls.forEach(call -> call.accept(stock));
      return stock.build().iterator();
    }
    ReadBuilder<?, ?> rows = stockRows.readBuilder(file);
    calls.forEach(call -> call.accept(rows));
    StructType columns = SparkSchemaUtil.convert(projection);
    return CloseableIterator.transform(
        rows.build().iterator(),
        row -> type.cast(ConstantView.batchOf((InternalRow) row, columns)));
  }

  private static boolean isFlat(NestedField column) {
    return !column.type().isNestedType() || MetadataColumns.isMetadataColumn(column.fieldId());
  }

  /** Returns those of the first column, or null, as {@link LonePages#in} does. */
  public @Nullable LonePages lonePages() {
    FileSources sources = InputFiles.sources(reads.task(), file);
    return Fallback.forcedBy(reads.task().options()) != null
        ? null
        : LonePages.in(
            sources,
            () -> InputFiles.open(sources, file),
            footer -> ScanRequests.of(request(), footer));
  }

  private FileRequest request() {
    return new FileRequest(
        file,
        split,
        Objects.requireNonNull(projection),
        filter,
        caseSensitive,
        constants,
        nameMapping,
        batchSize);
  }

  @SuppressWarnings("unchecked") // The two models have these two types.
  private CloseableIterator<D> stream() throws IOException {
    if (unknownOption != null) {
      throw new UnsupportedFileException("it is read with the unknown option " + unknownOption);
    }
    if (projection == null || !reusesContainers) {
      throw new UnsupportedFileException("it is not read as Spark's scans read");
    }
    SplitBatches batches = reads.open(request(), selection);
    return (CloseableIterator<D>)
        (type == ColumnarBatch.class
            ? new BatchIterator(batches, projection)
            : new RowIterator(batches, projection));
  }
}
