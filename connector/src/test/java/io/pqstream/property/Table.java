package io.pqstream.property;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** A random schema and its rows, all following from one seed. */
final class Table {
  private static final int DEEPEST = 3;

  private final long seed;
  private final Draw draw;
  private final boolean lawless;
  private final int rowCount;
  private final Map<Type, Habits> habits = new IdentityHashMap<>();
  private final MessageType schema;
  private final List<Group> rows = new ArrayList<>();

  /**
   * How a field is filled. Clustered values and nulls give pruning something to find.
   *
   * @param pool a leaf's values, ascending
   */
  private record Habits(double nullRate, int runLength, boolean clustered, List<Object> pool) {}

  /**
   * If {@code lawless}, there are legacy lists and invalid strings, which DuckDB would refuse, and
   * negative zeros, which its dictionaries would merge with the positive ones.
   */
  Table(long seed, boolean lawless) {
    this.seed = seed;
    this.draw = new Draw(seed);
    this.lawless = lawless;
    this.rowCount = draw.oneIn(12) ? draw.nextInt(3) : draw.oneOf(70, 300, 1000, 2500, 4500);
    this.schema = new MessageType("table", fields(draw.nextInt(2, 8), 0));
    for (int row = 0; row < rowCount; row++) {
      rows.add(fill(new SimpleGroup(schema), row));
    }
  }

  MessageType schema() {
    return schema;
  }

  List<Group> rows() {
    return rows;
  }

  private List<Type> fields(int count, int depth) {
    List<Type> fields = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String name = draw.oneIn(8) ? draw.oneOf("c0.c", "größe (cm) ", "Upper") : "c";
      fields.add(field(name + i, depth));
    }
    return fields;
  }

  private Type field(String name, int depth) {
    Repetition repetition = draw.oneIn(4) ? Repetition.REQUIRED : Repetition.OPTIONAL;
    boolean mayRepeat = !name.equals("element") && !name.equals("value");
    int shape = depth == DEEPEST ? -1 : draw.nextInt(lawless ? (mayRepeat ? 12 : 11) : 10);
    return switch (shape) {
      case 0, 1 -> group(repetition, name, null, fields(draw.nextInt(1, 4), depth + 1));
      case 2 -> list(repetition, name, repeated("list", field("element", depth + 1)));
      case 3 -> {
        Type key = leaf(Repetition.REQUIRED, "key", draw.oneOf(LeafKind.INT, LeafKind.STRING));
        Type entry = repeated("key_value", key, field("value", depth + 1));
        yield group(repetition, name, LogicalTypeAnnotation.mapType(), List.of(entry));
      }
      case 10 -> list(repetition, name, bareRepeated("array", depth));
      case 11 -> bareRepeated(name, depth);
      default -> leaf(repetition, name, LeafKind.draw(draw, lawless));
    };
  }

  private Type bareRepeated(String name, int depth) {
    return draw.nextBoolean()
        ? leaf(Repetition.REPEATED, name, LeafKind.draw(draw, lawless))
        : group(Repetition.REPEATED, name, null, fields(2, depth + 1));
  }

  private Type list(Repetition repetition, String name, Type repeated) {
    return group(repetition, name, LogicalTypeAnnotation.listType(), List.of(repeated));
  }

  private Type repeated(String name, Type... fields) {
    return group(Repetition.REPEATED, name, null, List.of(fields));
  }

  private Type group(
      Repetition repetition, String name, LogicalTypeAnnotation annotation, List<Type> fields) {
    return withHabits(
        Types.buildGroup(repetition)
            .as(annotation)
            .addFields(fields.toArray(Type[]::new))
            .named(name),
        List.of());
  }

  private Type leaf(Repetition repetition, String name, LeafKind kind) {
    PrimitiveType parsed =
        MessageTypeParser.parseMessageType(
                "message m { required " + kind.declaration().formatted("x") + "; }")
            .getType(0)
            .asPrimitiveType();
    PrimitiveType leaf =
        Types.primitive(parsed.getPrimitiveTypeName(), repetition)
            .length(parsed.getTypeLength())
            .as(parsed.getLogicalTypeAnnotation())
            .named(name);
    int distinct = name.equals("key") ? 400 : draw.oneOf(1, 3, 30, 300, rowCount + 1);
    Comparator<Object> order = leaf.comparator();
    return withHabits(
        leaf,
        Stream.generate(() -> kind.values().apply(draw))
            .limit(distinct)
            .distinct()
            .sorted(order)
            .toList());
  }

  private Type withHabits(Type type, List<Object> pool) {
    double nullRate = draw.oneIn(25) ? 1 : draw.oneOf(0.0, 0.0, 0.02, 0.3, 0.9);
    habits.put(type, new Habits(nullRate, draw.oneOf(1, 1, 9, 250), draw.nextBoolean(), pool));
    return type;
  }

  private Group fill(Group group, int row) {
    return fill(group, row, 0, true);
  }

  private Group fill(Group group, int row, int position, boolean mayBeLong) {
    GroupType type = group.getType();
    for (int index = 0; index < type.getFieldCount(); index++) {
      Type field = type.getType(index);
      Habits habit = habits.get(field);
      int count = occurrences(field, habit, row, mayBeLong);
      for (int i = 0; i < count; i++) {
        if (field.isPrimitive()) {
          add(
              group,
              index,
              field.getName().equals("key") ? key(habit, position) : value(habit, row));
        } else {
          fill(group.addGroup(index), row, i, mayBeLong && count < 5);
        }
      }
    }
    return group;
  }

  private int occurrences(Type field, Habits habit, int row, boolean mayBeLong) {
    if (field.isRepetition(Repetition.REQUIRED)) {
      return 1;
    }
    Draw ofRun =
        habit.runLength == 1 ? draw : new Draw(row / habit.runLength + 31L * habit.pool.size());
    if (ofRun.nextDouble() < habit.nullRate) {
      return 0;
    }
    if (field.isRepetition(Repetition.OPTIONAL)) {
      return 1;
    }
    return mayBeLong && draw.oneIn(300) ? draw.nextInt(100) : draw.nextInt(4);
  }

  /** The keys of one map differ. */
  private static Object key(Habits habit, int position) {
    return habit.pool.get(position);
  }

  private Object value(Habits habit, int row) {
    int size = habit.pool.size();
    int index = habit.clustered ? (int) ((long) row * size / rowCount) : draw.nextInt(size);
    Object value = habit.pool.get(index);
    // A large value in every row would only make the test slow.
    boolean large = value instanceof Binary binary && binary.length() > 1000;
    return large && size < 100 && !draw.oneIn(50) ? Binary.EMPTY : value;
  }

  private static void add(Group group, int index, Object value) {
    if (value instanceof Integer number) {
      group.add(index, number);
    } else if (value instanceof Long number) {
      group.add(index, number);
    } else if (value instanceof Float number) {
      group.add(index, number);
    } else if (value instanceof Double number) {
      group.add(index, number);
    } else if (value instanceof Boolean flag) {
      group.add(index, flag);
    } else {
      group.add(index, (Binary) value);
    }
  }

  @Override
  public String toString() {
    return "Table(" + seed + "): " + rowCount + " rows of " + schema;
  }
}
