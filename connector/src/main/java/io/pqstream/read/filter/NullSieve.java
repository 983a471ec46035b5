package io.pqstream.read.filter;

import org.apache.spark.sql.vectorized.ColumnVector;

/** Keeps the rows in which a column is null, or those in which it is not. */
record NullSieve(int ordinal, boolean keepsNulls) implements Sieve {
  @Override
  public int retain(ColumnVector[] columns, int[] rows, int count) {
    ColumnVector column = columns[ordinal];
    if (!keepsNulls && !column.hasNull()) {
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += column.isNullAt(row) == keepsNulls ? 1 : 0;
    }
    return kept;
  }
}
