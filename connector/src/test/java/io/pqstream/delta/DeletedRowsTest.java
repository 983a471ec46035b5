package io.pqstream.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.prune.RowRanges;
import io.pqstream.read.vector.LongVector;
import io.pqstream.spark.task.FileBatches;
import io.pqstream.spark.task.RequiredColumns;
import io.pqstream.spark.vector.VectorView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the selection and the flags against a plain set, across blocks and past 32 bits. */
class DeletedRowsTest {
  private static final int ROWS = 3000;
  private static final ScanColumns FLAG_AND_INDEX =
      ScanColumns.of(
          new StructType()
              .add(ScanColumns.IS_DELETED, DataTypes.ByteType)
              .add(RequiredColumns.ROW_INDEX));

  @ParameterizedTest
  @CsvSource({
    "0, false",
    "0, true",
    "64000, false",
    "64000, true",
    "4294966000, false",
    "4294966000, true"
  })
  void exactlyTheLiveRowsAreSelectedAndNotFlagged(long firstRow, boolean keepsOnlyMarked)
      throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      DeletedRows deleted = new DeletedRows(keepsOnlyMarked);
      Set<Long> marked = new HashSet<>();
      for (int runs = random.nextInt(1 << random.nextInt(9)); runs > 0; runs--) {
        long start = Math.max(0, firstRow - 100 + random.nextInt(ROWS + 200));
        LongStream.range(start, start + 1 + random.nextInt(1 << random.nextInt(9)))
            .filter(marked::add)
            .forEach(deleted::mark);
      }
      List<Long> live =
          LongStream.range(firstRow, firstRow + ROWS)
              .filter(row -> marked.contains(row) == keepsOnlyMarked)
              .boxed()
              .toList();

      assertThat(select(deleted, firstRow, 1)).as("seed %d", seed).isEqualTo(live);
      List<Long> read = select(deleted, firstRow, 1 + random.nextInt(100));
      assertThat(unflagged(deleted, read, 1 + random.nextInt(500)))
          .as("seed %d", seed)
          .isEqualTo(live);
    }
  }

  private static List<Long> select(DeletedRows deleted, long firstRow, int shortestGap) {
    RowRanges ranges = new LiveRows(deleted, shortestGap).within(firstRow, ROWS);
    List<Long> rows = new ArrayList<>();
    for (int run = 0; run < ranges.size(); run++) {
      LongStream.range(ranges.start(run), ranges.end(run)).forEach(row -> rows.add(firstRow + row));
    }
    return rows;
  }

  private static List<Long> unflagged(DeletedRows deleted, List<Long> read, int batchSize)
      throws IOException {
    List<Long> rows = new ArrayList<>();
    try (var batches = new FlaggedBatches(new Indexes(read, batchSize), FLAG_AND_INDEX, deleted)) {
      while (batches.next()) {
        for (int row = 0; row < batches.rowCount(); row++) {
          if (batches.column(0).getByte(row) == 0) {
            rows.add(batches.column(1).getLong(row));
          }
        }
      }
    }
    return rows;
  }

  /** Batches whose one column is the row index. */
  private static final class Indexes implements FileBatches {
    private final List<Long> rows;
    private final int batchSize;
    private final LongVector batch = new LongVector();
    private int taken;

    Indexes(List<Long> rows, int batchSize) {
      this.rows = rows;
      this.batchSize = batchSize;
    }

    @Override
    public boolean next() {
      int end = Math.min(rows.size(), taken + batchSize);
      batch.show(rows.subList(taken, end).stream().mapToLong(Long::longValue).toArray());
      taken = end;
      return rowCount() > 0;
    }

    @Override
    public int rowCount() {
      return batch.values().length;
    }

    @Override
    public ColumnVector column(int ordinal) {
      return VectorView.of(DataTypes.LongType, batch);
    }

    @Override
    public void close() {}
  }
}
