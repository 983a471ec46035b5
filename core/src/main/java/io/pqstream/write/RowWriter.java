package io.pqstream.write;

import io.pqstream.compute.Rows;
import io.pqstream.compute.Survivors;
import io.pqstream.format.SchemaNode;
import io.pqstream.read.type.Column;
import io.pqstream.read.vector.NestedVector;
import io.pqstream.read.vector.Vector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of any class, by gathering them in small batches of vectors. So a row that cannot be
 * stored may fail a later call, at the latest {@link ParquetFileWriter#finish}.
 *
 * <p>A row need not hold all its values. Those that are {@link PassedColumns} go to the file from a
 * scan's vectors or from the pages that it would read, and a {@link StoredValue} from its own page.
 */
public final class RowWriter<R> {
  /** Takes the values from rows. */
  @FunctionalInterface
  public interface Values<R> {
    /** Adds one slot, in the form that {@link VectorWriter} takes. */
    void add(R row, int column, VectorBuilder into);
  }

  private final ParquetFileWriter file;
  private final Field root;
  private final VectorWriter vectors;
  private final Values<R> values;
  private final BatchSpace space;
  private final VectorBuilder batch;
  private final @Nullable Survivors[] survivors;
  private final Rows chosen = new Rows();
  private int rows;

  /** The columns that are taken from the rows, and what a row of them takes in the batch. */
  private int[] gathered = {};

  private long rowBytes;
  private @Nullable PassedColumns passed;
  private int[] slots = {};

  /** Attaches itself to a file, which writes the last rows when it is finished. */
  public RowWriter(
      ParquetFileWriter file, List<Column> columns, ValueRules rules, Values<R> values) {
    this.file = file;
    this.root = Field.root(columns, file.schema());
    this.vectors = new VectorWriter(file, root, rules);
    this.values = values;
    this.space = new BatchSpace(file.context().newAccount(), file.batchBytes());
    this.batch = VectorBuilder.of(root, space);
    this.survivors = new Survivors[columns.size()];
    take(null);
    file.attach(this);
  }

  /** Adds a row, which the caller may reuse afterwards. */
  public void write(R row) throws IOException {
    if (passed != null || file.owesRows()) {
      flush();
      take(null);
      file.expect(null);
    }
    gather(row);
  }

  /**
   * Adds a row that has any bytes in the place of some values.
   *
   * @param stored by the ordinals of a column and of any fields of structs within it
   */
  public void write(R row, Map<List<Integer>, StoredValue> stored) throws IOException {
    flush();
    if (passed != null) {
      take(null);
    }
    Map<SchemaNode, StoredValue> byLeaf = new HashMap<>();
    stored.forEach((path, value) -> byLeaf.put(root.at(path).node(), value));
    file.owe(byLeaf);
    gather(row);
    flush();
  }

  /** Adds the row at a slot of a scan's batch. Rows must come in the order of their file. */
  @SuppressWarnings("ReferenceEquality")
  public void write(R row, PassedColumns columns, int slot) throws IOException {
    if (columns != passed) {
      flush();
      take(columns);
      file.expect(columns.stored());
    }
    if (rows == slots.length) {
      slots = Arrays.copyOf(slots, 2 * rows + 1);
    }
    slots[rows] = slot;
    gather(row);
  }

  /** Encodes the rows that are held, after which the scan that gave them may read on. */
  public void flush() throws IOException {
    int count = rows;
    if (count == 0) {
      return;
    }
    rows = 0;
    List<Vector> own = ((NestedVector) batch.show()).children();
    List<VectorWriter.@Nullable Slots> columns = new ArrayList<>();
    for (int i = 0; i < survivors.length; i++) {
      Vector given = passed == null || isStored(i) ? null : passed.vectors().get(i);
      columns.add(given == null ? null : slotsOf(i, given, count));
    }
    for (int column : gathered) {
      columns.set(column, new VectorWriter.Slots(own.get(column), null));
    }
    StoredGroup stored = passed == null ? null : passed.stored();
    long[] indexes = passed == null ? new long[0] : passed.rowIndexes();
    vectors.add(columns, stored, row -> indexes[slots[row]], 0, count);
    space.setLimit(file.batchBytes());
    space.empty();
    batch.clear(space.isOverdrawn());
  }

  /** Brings scattered rows of a flat vector side by side, so that they move as one run. */
  private VectorWriter.Slots slotsOf(int column, Vector vector, int count) {
    Survivors kept = survivors[column];
    if (kept == null || !kept.areOf(vector)) {
      kept = Survivors.of(vector);
      survivors[column] = kept;
    }
    return kept == null || slots[count - 1] - slots[0] == count - 1
        ? new VectorWriter.Slots(vector, slots)
        : new VectorWriter.Slots(kept.keep(chosen.show(slots, count)), null);
  }

  int heldRows() {
    return rows;
  }

  /** Drops the rows that are held, and frees their memory. */
  void discard() {
    rows = 0;
    passed = null;
    Arrays.fill(survivors, null);
    batch.clear(/* free= */ true);
  }

  private void take(@Nullable PassedColumns columns) {
    passed = columns;
    gathered =
        IntStream.range(0, survivors.length)
            .filter(column -> !isStored(column) && !isVector(column))
            .toArray();
    rowBytes =
        1 + Arrays.stream(gathered).mapToLong(column -> batch.child(column).slotBytes()).sum();
  }

  private boolean isStored(int column) {
    StoredGroup stored = passed == null ? null : passed.stored();
    return stored != null && stored.has(column);
  }

  private boolean isVector(int column) {
    Vector vector = passed == null ? null : passed.vectors().get(column);
    return vector != null && VectorWriter.takes(root.children().get(column), vector);
  }

  private void gather(R row) throws IOException {
    file.begin();
    try {
      space.take(rowBytes);
      for (int column : gathered) {
        values.add(row, column, batch.child(column));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    rows++;
    file.succeed();
    if (!space.has(rowBytes)) {
      flush();
    }
  }
}
