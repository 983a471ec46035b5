package io.pqstream.spark.plan.large;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one fetch reads.
 *
 * @param shapes one for each column that it adds
 * @param mayShuffle false where each task is to read its own values, whatever their pages
 * @param inspected null unless its rows go straight to a table's library, which looks at these
 *     columns. Adaptive execution plans the rows of such a write without the write
 * @param written for each of those columns that only a writer needs, its place in the files
 * @param isWriterKnown false where a task must see first that the writer is pqstream's
 */
record FetchPlan(
    List<Shape> shapes,
    boolean mayShuffle,
    @Nullable Set<String> inspected,
    Map<Integer, Integer> written,
    boolean isWriterKnown)
    implements Serializable {
  FetchPlan(List<Shape> shapes, boolean mayShuffle) {
    this(shapes, mayShuffle, null, Map.of(), false);
  }

  FetchPlan forTable(Set<String> columns) {
    return new FetchPlan(shapes, mayShuffle, Set.copyOf(columns), written, isWriterKnown);
  }

  FetchPlan leaving(Map<Integer, Integer> places, boolean isKnown) {
    return new FetchPlan(shapes, mayShuffle, inspected, places, isKnown);
  }

  List<FetchSource> sources() {
    return shapes.stream()
        .flatMap(Shape::deferred)
        .flatMap(each -> each.sources().stream())
        .toList();
  }

  long bytesPerRow() {
    return sources().stream().mapToLong(source -> source.sizes().bytesPerRow()).sum();
  }

  @Override
  public String toString() {
    return sources().stream()
        .map(source -> source.values().toString())
        .distinct()
        .collect(
            Collectors.joining(", ", "", written.isEmpty() ? "" : ", leaving pages to the writer"));
  }
}
