package io.pqstream.write;

import io.pqstream.read.type.Column;
import io.pqstream.read.type.ColumnType;
import io.pqstream.read.vector.BinaryVector;
import io.pqstream.read.vector.ConstantVector;
import io.pqstream.read.vector.IntVector;
import io.pqstream.read.vector.LongVector;
import io.pqstream.read.vector.NestedVector;
import io.pqstream.read.vector.Vector;
import java.io.IOException;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches of vectors, as a scan of the same columns gives them. Rows move in runs, a column
 * at a time. A run ends before any page or row group could, so the file is the same however its
 * rows were batched.
 *
 * <p>Two things differ from a scan. A constant must be null, since its value is the scan's caller's
 * own object. And a time of day, a nanosecond timestamp or an unknown type is given as the file
 * stores it: as one leaf's values, or as a struct of its leaves.
 */
public final class VectorWriter {
  private final ParquetFileWriter file;
  private final Shredder[] fields;

  /** The length of the last run, from which the search for the next one starts. */
  private int lastRun = Integer.MAX_VALUE;

  /** Takes the columns that the file's schema stores, in its order. */
  public VectorWriter(ParquetFileWriter file, List<Column> columns, ValueRules rules) {
    this(file, Field.root(columns, file.schema()), rules);
  }

  VectorWriter(ParquetFileWriter file, Field root, ValueRules rules) {
    this.file = file;
    this.fields =
        Shredder.ofAll(
            root.children(), file.columns().stream().map(ColumnWriter::page).toList(), rules);
  }

  /** Adds the rows from {@code from} up to {@code to}. The vectors may change afterwards. */
  public void write(List<Vector> columns, int from, int to) throws IOException {
    file.flushRows();
    file.expect(null);
    add(
        columns.stream().<@Nullable Slots>map(vector -> new Slots(vector, null)).toList(),
        null,
        row -> row,
        from,
        to);
  }

  /** Tells whether a scan's vectors of a type are what this takes, unless they hold a constant. */
  static boolean knows(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream().allMatch(field -> knows(field.type()));
    } else if (type instanceof ColumnType.Array array) {
      return knows(array.element());
    } else if (type instanceof ColumnType.Map map) {
      return knows(map.key()) && knows(map.value());
    }
    return type instanceof ColumnType.Decimal
        || (type instanceof ColumnType.Simple
            && type != ColumnType.Simple.NULL
            && type != ColumnType.Simple.PRESENCE
            && type != ColumnType.Simple.VARIANT);
  }

  /** Tells whether a scan's vector can be written as it is to a field of its type. */
  static boolean takes(Field field, Vector vector) {
    if (vector instanceof ConstantVector constant) {
      return constant.value() == null;
    } else if (vector instanceof NestedVector nested) {
      List<Field> fields = field.children();
      return !fields.isEmpty()
          && fields.size() == nested.children().size()
          && IntStream.range(0, fields.size())
              .allMatch(i -> takes(fields.get(i), nested.children().get(i)));
    }
    return knows(field.type())
        && switch (VectorBuilder.formOf(field)) {
          case INTS -> vector instanceof IntVector;
          case LONGS -> vector instanceof LongVector;
          case BYTES -> vector instanceof BinaryVector;
          case STRUCT, COLLECTION -> false;
        };
  }

  /**
   * Adds some rows.
   *
   * @param stored has the columns that are null here
   * @param indexes gives where in its file each row is
   */
  void add(
      List<@Nullable Slots> columns,
      @Nullable StoredGroup stored,
      IntToLongFunction indexes,
      int from,
      int to)
      throws IOException {
    for (int next = from; next < to; ) {
      int start = next;
      next +=
          file.addRows(
              () -> {
                int run = to - start == 1 ? 1 : nextRun(columns, stored, start, to - start);
                addRun(columns, start, run);
                if (stored != null) {
                  stored.owe(indexes, start, start + run, file.columns());
                }
                return run;
              });
    }
  }

  private void addRun(List<@Nullable Slots> columns, int from, int run) {
    for (int i = 0; i < fields.length; i++) {
      Slots column = columns.get(i);
      for (int row = from; column != null && row < from + run; ) {
        int end = column.endOfAdjacent(row, from + run);
        int slot = column.of(row);
        fields[i].addRange(column.vector, slot, slot + end - row, Repetitions.ROWS);
        row = end;
      }
    }
  }

  private int nextRun(
      List<@Nullable Slots> columns, @Nullable StoredGroup stored, int from, int left) {
    int allowed = Math.min(left, file.rowsLeft());
    int run = (int) Math.min(allowed, 4L * lastRun);
    boolean cut = run < allowed;
    while (run > 1 && !fits(columns, stored, from, from + run)) {
      run /= 2;
      cut = true;
    }
    lastRun = cut ? run : Math.max(lastRun, run);
    return run;
  }

  /** The slots that lie between those of the rows count as well. */
  private boolean fits(
      List<@Nullable Slots> columns, @Nullable StoredGroup stored, int from, int to) {
    Room room = file.room();
    Room.Entries entries = new Room.Entries(to - from, false);
    for (int i = 0; i < fields.length; i++) {
      Slots column = columns.get(i);
      if (column != null
          && !fields[i].rangeFits(
              column.vector, column.of(from), column.of(to - 1) + 1, entries, room)) {
        return false;
      }
    }
    return stored == null || room.take(stored.sizeOf(to - from));
  }

  /** A column's vector, and where in it each row is. */
  static final class Slots {
    private final Vector vector;
    private final int @Nullable [] chosen;

    /** Takes ascending slots, or null if the rows have them all. */
    Slots(Vector vector, int @Nullable [] chosen) {
      this.vector = vector;
      this.chosen = chosen;
    }

    int of(int row) {
      return chosen == null ? row : chosen[row];
    }

    /** Returns the first row up to {@code limit} whose slot does not follow the one before. */
    int endOfAdjacent(int row, int limit) {
      if (chosen == null || chosen[limit - 1] - chosen[row] == limit - 1 - row) {
        return limit;
      }
      int end = row + 1;
      while (chosen[end] == chosen[end - 1] + 1) {
        end++;
      }
      return end;
    }
  }
}
