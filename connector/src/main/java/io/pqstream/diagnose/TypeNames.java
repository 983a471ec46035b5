package io.pqstream.diagnose;

import io.pqstream.format.Annotation;
import io.pqstream.format.SchemaNode;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Names the type of a leaf by what it means: two ways to store the same type get the same name. */
public final class TypeNames {
  private TypeNames() {}

  public static String of(SchemaNode leaf) {
    Annotation annotation = leaf.annotation();
    if (annotation instanceof Annotation.Decimal decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    if (annotation instanceof Annotation.Int integer) {
      return (integer.signed() ? "int" : "uint") + integer.bitWidth();
    }
    if (annotation instanceof Annotation.Time time) {
      return "time(" + clock(time.unit(), time.utc()) + ")";
    }
    if (annotation instanceof Annotation.Timestamp timestamp) {
      return "timestamp(" + clock(timestamp.unit(), timestamp.utc()) + ")";
    }
    if (annotation instanceof Annotation.Geometry) {
      return "geometry";
    }
    if (annotation instanceof Annotation.Geography) {
      return "geography";
    }
    if (annotation != Annotation.Simple.NONE && annotation != Annotation.Simple.UNRECOGNIZED) {
      return annotation.toString().toLowerCase(Locale.ROOT);
    }
    return switch (leaf.type()) {
      case BYTE_ARRAY -> "binary";
      case FIXED_LEN_BYTE_ARRAY -> "binary(" + leaf.fixedWidth() + ")";
      default -> leaf.type().name().toLowerCase(Locale.ROOT);
    };
  }

  private static String clock(TimeUnit unit, boolean utc) {
    return unit.name().toLowerCase(Locale.ROOT).replace("econds", "") + (utc ? ",utc" : "");
  }
}
