package io.pqstream.spark.plan.large;

import io.pqstream.spark.plan.scan.ValueReader;
import io.pqstream.spark.write.TaskCopies;
import io.pqstream.write.LonePages;
import io.pqstream.write.StoredValue;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Leaves the values of one source that have a page to themselves to the task's writer. */
final class WriterCursor {
  /** Each file that is remembered, and each value that waits, keeps a footer. */
  static final int MOST_WAITING = 64;

  private record Waiting(Reference reference, StoredValue value) {}

  private final List<Integer> field;
  private final Object placeholder;
  private final Supplier<ValueReader> reader;
  private final TaskCopies copies = TaskCopies.ofTask();
  private final Map<String, Optional<LonePages>> files = new LRUMap<>(MOST_WAITING);
  private final ArrayDeque<Waiting> waiting = new ArrayDeque<>();

  /** Takes the field as {@link TaskCopies#offer} does. */
  WriterCursor(List<Integer> field, DataType type, Supplier<ValueReader> reader) {
    this.field = field;
    this.placeholder = type instanceof StringType ? UTF8String.EMPTY_UTF8 : new byte[0];
    this.reader = reader;
  }

  /** Tells whether the writer is to take a value, which will be asked for after those so far. */
  boolean expect(Reference reference) throws IOException {
    Optional<LonePages> pages = files.get(reference.path());
    if (pages == null) {
      pages =
          Optional.ofNullable(
              reader.get().lonePages(reference.path(), reference.length(), reference.micros()));
      files.put(reference.path(), pages);
    }
    StoredValue value = pages.isEmpty() ? null : pages.get().at(reference.row());
    return value != null && waiting.add(new Waiting(reference, value));
  }

  boolean isFull() {
    return waiting.size() >= MOST_WAITING;
  }

  /** Offers a value to the writer, and returns what stands for it. Returns null for any other. */
  @Nullable Object offer(Reference reference) {
    if (waiting.isEmpty() || !waiting.getFirst().reference.equals(reference)) {
      return null;
    }
    copies.offer(field, waiting.remove().value);
    return placeholder;
  }
}
