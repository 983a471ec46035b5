package io.pqstream.spark.task;

import io.pqstream.spark.vector.ConstantView;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** The hidden {@code _metadata} column, with the fields and values that {@code parquet} gives. */
public final class FileMetadataColumn implements MetadataColumn {
  public static final String NAME = "_metadata";

  private static final String ROW_INDEX = "row_index";

  private static final StructType TYPE =
      new StructType()
          .add("file_path", DataTypes.StringType, false)
          .add("file_name", DataTypes.StringType, false)
          .add("file_size", DataTypes.LongType, false)
          .add("file_block_start", DataTypes.LongType, false)
          .add("file_block_length", DataTypes.LongType, false)
          .add("file_modification_time", DataTypes.TimestampType, false)
          .add(ROW_INDEX, DataTypes.LongType, false);

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public DataType dataType() {
    return TYPE;
  }

  @Override
  public boolean isNullable() {
    return false;
  }

  static boolean hasRowIndex(StructType pruned) {
    return List.of(pruned.fieldNames()).contains(ROW_INDEX);
  }

  /** Returns the fields of {@code pruned} for a split, whose batches hold the row indexes. */
  static ColumnVector vector(
      StructType pruned, FileSplit split, FileBatches batches, int rowIndexColumn) {
    StructField[] fields = pruned.fields();
    int rowIndexOrdinal = List.of(pruned.fieldNames()).indexOf(ROW_INDEX);
    ColumnVector[] constants = new ColumnVector[fields.length];
    for (int i = 0; i < fields.length; i++) {
      if (i != rowIndexOrdinal) {
        constants[i] =
            new ConstantView(
                fields[i].dataType(), value(fields[i].name(), split), batches::rowCount);
      }
    }
    return new ConstantView(pruned, split, batches::rowCount) {
      @Override
      public ColumnVector getChild(int ordinal) {
        return ordinal == rowIndexOrdinal ? batches.column(rowIndexColumn) : constants[ordinal];
      }
    };
  }

  private static Object value(String field, FileSplit split) {
    String path = new Path(split.version().path()).toUri().toString();
    return switch (field) {
      case "file_path" -> UTF8String.fromString(path);
      case "file_name" -> UTF8String.fromString(path.substring(path.lastIndexOf('/') + 1));
      case "file_size" -> split.version().length();
      case "file_block_start" -> split.start();
      case "file_block_length" -> split.length();
      case "file_modification_time" -> split.version().modificationTime() * 1000;
      default -> throw new IllegalArgumentException("_metadata has no field " + field);
    };
  }
}
