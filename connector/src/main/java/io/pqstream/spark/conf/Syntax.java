package io.pqstream.spark.conf;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The texts that a kind of setting accepts, and what they mean. Case and the spaces around a text
 * do not matter.
 *
 * @param accepted those texts in words, for the message that refuses another
 * @param parser returns null, or throws {@link IllegalArgumentException}, for any other text
 */
public record Syntax<T>(String accepted, Function<String, @Nullable T> parser) {
  public static final Syntax<String> TEXT = new Syntax<>("any text", text -> text);

  /** A flag that Spark or parquet-java may parse as well, and that must mean the same to them. */
  public static final Syntax<Boolean> FLAG =
      choice("true or false", Map.of("true", true, "false", false));

  /** A flag of pqstream's own. */
  static final Syntax<Boolean> SWITCH = FLAG.or("on", true).or("off", false);

  public static final Syntax<Integer> INTEGER = new Syntax<>("a whole number", Integer::valueOf);

  public static final Syntax<Long> POSITIVE =
      new Syntax<Long>("a whole number", Long::valueOf)
          .where("a whole number above zero", number -> number > 0);

  static final Syntax<Long> SIZE =
      new Syntax<>("a size above zero, such as 512k, 64m or 1.5g", Syntax::bytes);

  /** A folder of the machine that parses the text. */
  public static final Syntax<String> LOCAL_FOLDER =
      new Syntax<>("a folder on a local disk, such as /mnt/cache or ~/cache", Syntax::localFolder);

  private static final String UNITS = "kmgtp";
  private static final Pattern NUMBER_AND_UNIT =
      Pattern.compile("\\h*(\\d+|\\d*\\.\\d+)\\h*(?:([" + UNITS + "])i?b?|b|bytes?)?\\h*");

  /** Accepts the keys of {@code meanings}, which are in lower case. */
  public static <T> Syntax<T> choice(String accepted, Map<String, T> meanings) {
    return new Syntax<>(accepted, text -> meanings.get(text.toLowerCase(Locale.ROOT)));
  }

  /** Accepts the names of an enum's constants. */
  static <T extends Enum<T>> Syntax<T> choice(String accepted, Class<T> type) {
    return new Syntax<>(accepted, text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)));
  }

  /** Accepts one more word, which the message need not list. */
  Syntax<T> or(String word, T meaning) {
    return new Syntax<>(
        accepted, text -> text.equalsIgnoreCase(word) ? meaning : parser.apply(text));
  }

  /** Accepts also a word that stands for no value. */
  Syntax<Optional<T>> orNone(String word) {
    return new Syntax<Optional<T>>(
            word + ", or " + accepted,
            text -> {
              T value = parser.apply(text);
              return value == null ? null : Optional.of(value);
            })
        .or(word, Optional.empty());
  }

  /** Accepts only the values that pass a test. */
  public Syntax<T> where(String inWords, Predicate<T> test) {
    return new Syntax<>(
        inWords, text -> Optional.ofNullable(parser.apply(text)).filter(test).orElse(null));
  }

  /**
   * Returns the meaning of a text that was given for the setting {@code name}.
   *
   * @throws IllegalArgumentException for a text that has none, naming those that have
   */
  public T parse(String name, String text) {
    IllegalArgumentException cause = null;
    try {
      T value = parser.apply(text.strip());
      if (value != null) {
        return value;
      }
    } catch (IllegalArgumentException e) {
      cause = e;
    }
    throw new IllegalArgumentException(
        "pqstream does not accept '%s' for %s. Use %s.".formatted(text, name, accepted), cause);
  }

  /** As in Spark, every unit is a power of 1024: {@code 64m}, {@code 64 MB} and {@code 64MiB}. */
  private static @Nullable Long bytes(String text) {
    Matcher size = NUMBER_AND_UNIT.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(size.group(1));
    int power = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2)) + 1;
    BigInteger bytes = number.multiply(BigDecimal.valueOf(1024).pow(power)).toBigInteger();
    boolean partOfAByte = power == 0 && number.stripTrailingZeros().scale() > 0;
    return partOfAByte || bytes.signum() == 0 || bytes.bitLength() >= Long.SIZE
        ? null
        : bytes.longValue();
  }

  private static @Nullable String localFolder(String text) {
    String path = text.replaceFirst("^(?i:file):(//localhost(?=/)|//(?=/))?", "");
    if (path.equals("~") || path.startsWith("~/")) {
      return System.getProperty("user.home") + path.substring(1);
    }
    // A scheme of one letter is a drive of Windows.
    return path.isEmpty() || path.matches("(~|[A-Za-z][\\w+.-]+:/).*") ? null : path;
  }
}
