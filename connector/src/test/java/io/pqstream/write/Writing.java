package io.pqstream.write;

import io.pqstream.format.Codec;
import io.pqstream.memory.Workspace;
import io.pqstream.spark.write.SparkFileSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/** Writes rows without a Spark session. */
final class Writing {
  static final ColumnOptions SNAPPY = ColumnOptions.of(Codec.SNAPPY, 0);

  private Writing() {}

  static FileLayout layout(String ddl, ColumnOptions columns) throws IOException {
    return SparkFileSchema.layout(StructType.fromDDL(ddl), columns);
  }

  static FileLayout withSizes(FileLayout layout, int page, long rowGroup, int dictionary) {
    return withOptions(
        layout,
        new WriteOptions(
            page,
            20_000,
            rowGroup,
            Long.MAX_VALUE,
            Long.MAX_VALUE,
            dictionary,
            false,
            true,
            64,
            64));
  }

  static FileLayout withOptions(FileLayout layout, WriteOptions options) {
    return new FileLayout(layout.sparkSchema(), layout.template(), options, layout.columns());
  }

  static InternalRow row(Object... values) {
    return new GenericInternalRow(values);
  }

  static WrittenFile write(
      Path path, Workspace workspace, FileLayout layout, int count, IntFunction<InternalRow> rows)
      throws IOException {
    try (OutputStream out = Files.newOutputStream(path)) {
      write(out, workspace, layout, count, rows);
    }
    return new WrittenFile(path);
  }

  static void write(
      OutputStream out,
      Workspace workspace,
      FileLayout layout,
      int count,
      IntFunction<InternalRow> rows)
      throws IOException {
    try (WriteContext context = new WriteContext(workspace);
        ParquetFileWriter writer =
            ParquetFileWriter.open(context, layout, ValueRules.UNCHANGED, out)) {
      for (int i = 0; i < count; i++) {
        writer.write(rows.apply(i));
      }
      writer.finish();
    }
  }
}
