package io.pqstream.spark.shim;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import scala.Tuple2;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Nil$;

/** Converts collections through the few signatures that Scala 2.12 and 2.13 have in common. */
public final class ScalaCollections {
  private ScalaCollections() {}

  public static <T> List<T> toJava(scala.collection.Seq<T> seq) {
    List<T> list = new ArrayList<>();
    for (var elements = seq.iterator(); elements.hasNext(); ) {
      list.add(elements.next());
    }
    return list;
  }

  public static <K, V> Map<K, V> toJava(scala.collection.Map<K, V> map) {
    Map<K, V> copy = new LinkedHashMap<>();
    for (var entries = map.iterator(); entries.hasNext(); ) {
      Tuple2<K, V> entry = entries.next();
      copy.put(entry._1(), entry._2());
    }
    return copy;
  }

  /** Returns a list, which is a {@code Seq} in the sense of either version. */
  @SuppressWarnings("unchecked")
  public static <T> scala.collection.immutable.Seq<T> toScala(List<? extends T> list) {
    var seq = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = list.size() - 1; i >= 0; i--) {
      seq = seq.$colon$colon(list.get(i));
    }
    return seq;
  }

  public static <K, V> scala.collection.immutable.Map<K, V> toScala(Map<K, V> map) {
    scala.collection.immutable.Map<K, V> copy = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : map.entrySet()) {
      copy = with(copy, entry.getKey(), entry.getValue());
    }
    return copy;
  }

  /** Returns a copy that is a {@code Seq} in the sense of either version. */
  public static <T> scala.collection.immutable.Seq<T> immutable(scala.collection.Seq<T> seq) {
    return toScala(toJava(seq));
  }

  /** Returns a copy of {@code map} with one more entry. The method's return type differs. */
  public static <K, V> scala.collection.immutable.Map<K, V> with(
      scala.collection.immutable.Map<K, V> map, K key, V value) {
    return ByName.call(map, "$plus", new Tuple2<>(key, value));
  }

  /** Calls a getter of a {@code Seq}, whose descriptor differs between the versions. */
  public static <T> List<T> list(Object owner, String getter) {
    return toJava(ByName.<scala.collection.Seq<T>>call(owner, getter));
  }

  /** Returns options with their keys in the case in which they were given. */
  public static Map<String, String> inGivenCase(scala.collection.Map<String, String> options) {
    Object given = options;
    return toJava(
        given instanceof CaseInsensitiveMap<?>
            ? ByName.<scala.collection.Map<String, String>>call(given, "originalMap")
            : options);
  }
}
