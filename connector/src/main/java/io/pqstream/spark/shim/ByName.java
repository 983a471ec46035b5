package io.pqstream.spark.shim;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls methods whose descriptors differ between versions, as those that take or return a {@code
 * Seq} do. A method that is absent fails as a direct call would, with a {@link LinkageError}.
 */
public final class ByName {
  /** Rules call by name for every node of a plan, and listing a class's methods copies them all. */
  private static final ClassValue<Map<String, List<Method>>> METHODS =
      new ClassValue<>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
          return Arrays.stream(type.getMethods()).collect(Collectors.groupingBy(Method::getName));
        }
      };

  private ByName() {}

  /** Calls the public method of {@code target} that has this name and accepts these arguments. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <T> T call(Object target, String name, Object... arguments) {
    return (T)
        Objects.requireNonNull(invoke(find(target.getClass(), name, arguments), target, arguments));
  }

  /** Like {@link #call}, for a method that returns nothing. */
  public static void run(Object target, String name, Object... arguments) {
    invoke(find(target.getClass(), name, arguments), target, arguments);
  }

  /** Calls a method, and throws what it throws. */
  static @Nullable Object invoke(Method method, @Nullable Object target, Object[] arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw Unchecked.rethrow(Objects.requireNonNullElse(e.getCause(), e));
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.toString(), e);
    }
  }

  /** Takes the most specific overload, as a compiler would: a StructType is also a Seq. */
  private static Method find(Class<?> owner, String name, Object[] arguments) {
    Method best = null;
    for (Method method : METHODS.get(owner).getOrDefault(name, List.of())) {
      if (accepts(method, arguments) && (best == null || isAsSpecific(method, best))) {
        best = method;
      }
    }
    if (best == null) {
      throw new NoSuchMethodError(owner.getName() + "." + name);
    }
    return best;
  }

  private static boolean isAsSpecific(Method method, Method other) {
    return IntStream.range(0, method.getParameterCount())
        .allMatch(
            i -> other.getParameterTypes()[i].isAssignableFrom(method.getParameterTypes()[i]));
  }

  private static boolean accepts(Method method, Object[] arguments) {
    Class<?>[] parameters = method.getParameterTypes();
    if (parameters.length != arguments.length) {
      return false;
    }
    for (int i = 0; i < parameters.length; i++) {
      if (!parameters[i].isPrimitive() && !parameters[i].isInstance(arguments[i])) {
        return false;
      }
    }
    return true;
  }

  /** Reads a public constant of the running version, where the compiler would put in its own. */
  public static @Nullable Object constant(Class<?> owner, String name) {
    try {
      return owner.getField(name).get(null);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Constructs a Scala case class. Parameters that later versions add take their defaults. */
  public static <T> T create(Class<T> type, Object... leading) {
    Constructor<?> primary =
        Collections.max(
            List.of(type.getConstructors()),
            Comparator.comparingInt(Constructor::getParameterCount));
    Object[] arguments = Arrays.copyOf(leading, primary.getParameterCount());
    try {
      for (int i = leading.length; i < arguments.length; i++) {
        // The default of a parameter in a second list takes the arguments of the first.
        Method supplier =
            METHODS.get(type).getOrDefault("apply$default$" + (i + 1), List.of()).stream()
                .findFirst()
                .orElseThrow(NoSuchMethodException::new);
        arguments[i] =
            supplier.invoke(null, Arrays.copyOf(arguments, supplier.getParameterCount()));
      }
      return type.cast(primary.newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(primary.toString(), e);
    }
  }
}
