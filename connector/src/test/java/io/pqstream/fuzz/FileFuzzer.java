package io.pqstream.fuzz;

import io.pqstream.format.ByteRange;
import io.pqstream.format.CorruptFileException;
import io.pqstream.format.Footer;
import io.pqstream.format.UnsupportedFileException;
import io.pqstream.io.FileSource;
import io.pqstream.memory.Workspace;
import io.pqstream.read.FileScan;
import io.pqstream.read.ReadContext;
import io.pqstream.read.ReadOptions;
import io.pqstream.read.bind.SchemaMismatchException;
import io.pqstream.read.page.Checksums;
import io.pqstream.read.type.FieldMatching;
import io.pqstream.read.type.TimeRules;
import io.pqstream.testing.Requests;
import io.pqstream.testing.UnbufferedSource;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.IsNull;
import org.apache.spark.sql.sources.Or;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Whole files, from the footer to every value. An input is a file, but for its first byte, which no
 * reader looks at: its bits choose the budget, the batch size, the filters and the split.
 */
public final class FileFuzzer {
  /** A few bytes can declare billions of rows, or of nulls in one row, and be valid. */
  private static final int MOST_VALUES = 20_000;

  private static final List<List<Filter>> FILTERS =
      List.of(
          List.of(),
          List.of(new EqualTo("id", 41L)),
          List.of(new Or(new EqualTo("name", "name3"), new IsNull("name"))),
          List.of(new GreaterThan("ratio", 2.0), new GreaterThan("id", 35L)));

  /** Where case is ignored, two fields of one name are the query's error, as they are in Spark. */
  private static final FieldMatching EXACT_NAMES = new FieldMatching(true, false, false, false);

  private int values;

  private FileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    rowsRead(input);
  }

  /** Returns how many rows the scan gave, or -1 if it refused the file. */
  static long rowsRead(byte[] input) throws IOException {
    int choices = input.length == 0 ? 0 : input[0] ^ 'P';
    // The small budget holds no page, so that every one is streamed.
    try (Workspace workspace = Workspace.of((choices & 1) == 0 ? 32 << 20 : 1)) {
      long rows;
      try {
        rows = new FileFuzzer().scan(new ArraySource(input), workspace, choices);
      } catch (CorruptFileException | UnsupportedFileException | SchemaMismatchException e) {
        rows = -1;
      }
      if (workspace.budget().used() != 0 || workspace.openSpillFiles() != 0) {
        throw new AssertionError(
            workspace.budget().used() + " bytes and " + workspace.openSpillFiles() + " files leak");
      }
      return rows;
    }
  }

  private long scan(FileSource source, Workspace workspace, int choices) throws IOException {
    Footer footer = Footer.read(source, source.length());

    ReadOptions options = new ReadOptions((choices & 2) == 0 ? 256 : 7, Checksums.VERIFY);
    List<Filter> filters = FILTERS.get(choices >> 2 & 3);
    ByteRange split = new ByteRange((choices & 16) == 0 ? 0 : source.length() / 4, source.length());
    long rows = 0;
    try (ReadContext context = new ReadContext(workspace, options);
        FileScan scan =
            FileScan.open(
                context,
                source,
                footer,
                Requests.of(SeedFiles.COLUMNS, filters)
                    .withRules(EXACT_NAMES, TimeRules.AS_STORED)
                    .withSplit(split))) {
      while (values < MOST_VALUES && scan.next()) {
        ColumnVector[] columns = Requests.views(scan, SeedFiles.COLUMNS);
        ColumnarBatch batch = new ColumnarBatch(columns, scan.rowCount());
        for (int row = 0; row < scan.rowCount(); row++, rows++) {
          visitFields(batch.getRow(row), SeedFiles.COLUMNS);
        }
      }
    }
    return rows;
  }

  private void visitFields(InternalRow row, StructType type) {
    for (int field = 0; field < type.size(); field++) {
      visit(row, field, type.apply(field).dataType());
    }
  }

  private void visitElements(ArrayData array, DataType type) {
    for (int i = 0; i < array.numElements() && values < MOST_VALUES; i++) {
      visit(array, i, type);
    }
  }

  private void visit(SpecializedGetters parent, int ordinal, DataType type) {
    values++;
    if (parent.isNullAt(ordinal)) {
      return;
    }
    if (type instanceof StructType struct) {
      visitFields(parent.getStruct(ordinal, struct.size()), struct);
    } else if (type instanceof ArrayType array) {
      visitElements(parent.getArray(ordinal), array.elementType());
    } else if (type instanceof MapType map) {
      visitElements(parent.getMap(ordinal).keyArray(), map.keyType());
      visitElements(parent.getMap(ordinal).valueArray(), map.valueType());
    } else if (type instanceof DecimalType decimal) {
      // Spark's Decimal refuses a value with more digits than its type, whichever reader found it.
      parent.getDecimal(
          ordinal, decimal.precision() <= 18 ? 18 : Integer.MAX_VALUE, decimal.scale());
    } else {
      switch (type.typeName()) {
        case "boolean" -> parent.getBoolean(ordinal);
        case "integer", "date" -> parent.getInt(ordinal);
        case "long", "timestamp" -> parent.getLong(ordinal);
        case "float" -> parent.getFloat(ordinal);
        case "double" -> parent.getDouble(ordinal);
        // Strings too, since Spark reads those without bounds checks.
        default -> parent.getBinary(ordinal);
      }
    }
  }

  /** A file in memory. A read outside it is the reader's fault, and fails as such. */
  private static final class ArraySource extends UnbufferedSource {
    private final byte[] bytes;

    ArraySource(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public void readFully(long position, byte[] into, int offset, int length) {
      System.arraycopy(bytes, Math.toIntExact(position), into, offset, length);
    }

    @Override
    public long length() {
      return bytes.length;
    }
  }
}
