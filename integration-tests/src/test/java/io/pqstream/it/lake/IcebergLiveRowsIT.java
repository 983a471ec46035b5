package io.pqstream.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.spark.shim.LiveRows;
import java.util.Arrays;
import org.apache.iceberg.spark.data.vectorized.ColumnVectorWithFilter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Answers are the same if this internal breaks, so only these tests would tell. */
@Tag("lake")
class IcebergLiveRowsIT {
  private static final int[] NUMBERS = {1, 2, 5, 0};

  private static ColumnVector vector() {
    return new OnHeapColumnVector(8, DataTypes.IntegerType);
  }

  private static ColumnVector wrapped(ColumnVector vector) {
    return new ColumnVectorWithFilter(vector, NUMBERS);
  }

  private static LiveRows behind(int rows, ColumnVector... columns) {
    return LiveRows.behind(new ColumnarBatch(columns, rows));
  }

  @Test
  void findsTheVectorsAndRowsBehindIcebergsWrappers() {
    IcebergSession.run(
        ice -> {
          ColumnVector first = vector();
          ColumnVector second = vector();

          LiveRows live = behind(3, wrapped(first), wrapped(second));

          assertThat(live.read().column(0)).isSameAs(first);
          assertThat(live.read().column(1)).isSameAs(second);
          assertThat(live.read().numRows()).isEqualTo(6);
          assertThat(Arrays.copyOf(live.numbers(), live.count())).containsExactly(1, 2, 5);
        });
  }

  @Test
  void leavesABatchWhoseColumnsDoNotShareOneAscendingChoice() {
    IcebergSession.run(
        ice -> {
          ColumnVector other = new ColumnVectorWithFilter(vector(), new int[] {0, 1, 2});

          assertThat(behind(3, vector(), vector())).isNull();
          assertThat(behind(3, wrapped(vector()), vector())).isNull();
          assertThat(behind(3, wrapped(vector()), other)).isNull();
          assertThat(behind(4, wrapped(vector()))).isNull();
          assertThat(behind(0, wrapped(vector()))).isNull();
        });
  }
}
