package io.pqstream.spark.shim;

import java.util.List;
import java.util.stream.Stream;

/** What the JDK's lists lack. */
public final class Lists {
  private Lists() {}

  public static <T> List<T> plus(List<? extends T> list, T last) {
    return Stream.<T>concat(list.stream(), Stream.of(last)).toList();
  }
}
