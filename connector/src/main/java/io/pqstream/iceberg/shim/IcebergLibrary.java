package io.pqstream.iceberg.shim;

import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.Probe;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds Iceberg, and tells whether it is one that pqstream knows. It loads without Iceberg. */
public final class IcebergLibrary {
  private static final ClassLoader OWN_LOADER = IcebergLibrary.class.getClassLoader();
  private static final String PACKAGE = "org.apache.iceberg.";
  private static final String BUILD = PACKAGE + "IcebergBuild";
  private static final Pattern VERSION = Pattern.compile("1\\.(\\d{1,4})\\b.*");
  private static final Pattern SPARK_TABLES =
      Pattern.compile("org\\.apache\\.iceberg\\.spark\\.source\\.(Staged)?Spark(Rewrite)?Table");
  private static final int FIRST_MINOR = 11;

  private IcebergLibrary() {}

  /** Tells whether pqstream's classes can link with an Iceberg. */
  public static boolean isPresent() {
    return find(BUILD, OWN_LOADER) != null;
  }

  /** Returns the version of the Iceberg that this thread sees, or null. */
  public static @Nullable String version() {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    Class<?> build = find(BUILD, Objects.requireNonNullElse(context, OWN_LOADER));
    try {
      return build == null ? null : (String) build.getMethod("version").invoke(null);
    } catch (ReflectiveOperationException e) {
      return "unknown";
    }
  }

  /** Returns why pqstream must leave this Iceberg alone, or null. */
  public static @Nullable String whyUnknown() {
    if (isPresent()) {
      return Checked.FAULT;
    }
    return version() == null
        ? "Iceberg is not on the class path"
        : "pqstream's class loader cannot see Iceberg: attach both jars in the same way";
  }

  /** Returns Iceberg's own table for one of Spark's that reads or compacts it, or else null. */
  public static @Nullable Object tableBehind(Object sparkTable) {
    return SPARK_TABLES.matcher(sparkTable.getClass().getName()).matches()
        ? ByName.call(sparkTable, "table")
        : null;
  }

  /** Returns why a version is not served, or null. */
  static @Nullable String whyUnknown(String version) {
    Matcher parts = VERSION.matcher(version);
    return parts.matches() && Integer.parseInt(parts.group(1)) >= FIRST_MINOR
        ? null
        : "pqstream serves Iceberg 1." + FIRST_MINOR + " and later 1.x, and this is " + version;
  }

  /**
   * Returns a method of an interface that is not among the known ones, or null. Even one with a
   * default would be a request that pqstream ignored.
   */
  static @Nullable String unknownMethod(Class<?> type, String known) {
    Set<String> signatures = Set.of(known.split(" "));
    return Arrays.stream(type.getMethods())
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .filter(method -> !signatures.contains(method.getName() + "/" + method.getParameterCount()))
        .map(Method::toString)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Class<?> find(String name, ClassLoader loader) {
    try {
      return Class.forName(name, /* initialize= */ false, loader);
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  /** Checks the library once, and not before it is present. */
  private static final class Checked {
    static final @Nullable String FAULT = check();

    private static @Nullable String check() {
      String fault = whyUnknown(String.valueOf(version()));
      if (fault != null) {
        return fault;
      }
      try {
        String missing =
            new Probe(
                    OWN_LOADER,
                    PACKAGE,
                    "spark.SparkSchemaUtil#convert(Type)",
                    "spark.SparkUtil#internalToSpark(Type,Object)",
                    "spark.data.vectorized.DeletedColumnVector#<init>(Type)")
                .missingMember();
        fault = missing != null ? "it lacks " + missing : ModelRegistry.whyUnknown();
      } catch (LinkageError e) {
        fault = e.toString();
      }
      return fault == null ? null : "pqstream does not know this Iceberg: " + fault;
    }
  }
}
