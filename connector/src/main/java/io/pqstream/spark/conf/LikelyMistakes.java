package io.pqstream.spark.conf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the options and settings that are accepted, but hardly do what their user meant. */
final class LikelyMistakes {
  private static final Logger LOG = LoggerFactory.getLogger(LikelyMistakes.class);
  private static final int MOST_TYPOS = 2;
  private static final int LARGEST_SUSPECT_BYTES = 1024;
  private static final List<Setting> SIZES =
      List.of(
          Setting.MEMORY_BUDGET,
          Setting.CACHE_SIZE,
          Setting.PAGE_SIZE,
          Setting.ROW_GROUP_SIZE,
          Setting.ROW_GROUP_DATA_SIZE);

  private LikelyMistakes() {}

  /** Returns a warning for each. None quotes the value of an unknown key, which may be a secret. */
  static List<String> in(Map<String, String> session, Map<String, String> options) {
    List<String> warnings = new ArrayList<>();
    session.forEach(
        (key, value) -> {
          if (Setting.startsWith(key, Setting.PREFIX) || Setting.startsWith(key, "pqstream.")) {
            check(key, value, Setting.PREFIX, warnings);
          }
        });
    options.forEach((key, value) -> check(key, value, "", warnings));
    return warnings;
  }

  /**
   * Logs each warning once for the thread that plans queries, though Spark resolves the options
   * many times for one. A local property remembers it, which leaves the session's settings as they
   * are.
   */
  static void logOnce(SparkContext context, List<String> warnings) {
    for (String warning : warnings) {
      String logged = "pqstream.warned." + warning.hashCode();
      if (context.getLocalProperty(logged) == null) {
        context.setLocalProperty(logged, "true");
        LOG.warn(warning);
      }
    }
  }

  /** Checks a key that would be one of ours if it were {@code prefix} and an option. */
  private static void check(
      String key, @Nullable String value, String prefix, List<String> warnings) {
    String option = Setting.startsWith(key, prefix) ? key.substring(prefix.length()) : "";
    if (ownSettings().noneMatch(setting -> setting.hasOption(option))) {
      Optional<String> meant =
          likelyOption(
              key.replaceFirst(
                  "(?i)^"
                      + (prefix.isEmpty() ? "" : "pqstream\\.|^")
                      + Pattern.quote(Setting.PREFIX),
                  ""));
      // Other options than ours are Spark's or Hadoop's, but every setting with the prefix is ours.
      if (meant.isPresent() || Setting.startsWith(key, Setting.PREFIX)) {
        warnings.add(
            "pqstream ignores the unknown %s %s.%s"
                .formatted(
                    prefix.isEmpty() ? "option" : "setting",
                    key,
                    meant.map(name -> " Did you mean " + prefix + name + "?").orElse("")));
      }
    } else if (SIZES.stream().anyMatch(size -> size.hasOption(option))
        && value != null
        && value.strip().matches("\\d{1,4}")
        && Integer.parseInt(value.strip()) <= LARGEST_SUSPECT_BYTES) {
      warnings.add(
          "pqstream takes %s=%s for a number of bytes. For megabytes, write %<sm."
              .formatted(key, value.strip()));
    }
  }

  private static Optional<String> likelyOption(String typed) {
    String[] nameAndColumn = typed.split("\\.", 2);
    for (Setting setting : ownSettings().toList()) {
      String option = Objects.requireNonNull(setting.option());
      if (isNear(typed, option)) {
        return Optional.of(option);
      }
      if (setting.isPerColumn() && nameAndColumn.length == 2 && isNear(nameAndColumn[0], option)) {
        return Optional.of(option + "." + nameAndColumn[1]);
      }
    }
    return Optional.empty();
  }

  private static boolean isNear(String typed, String option) {
    String letters = typed.replaceAll("[\\s._-]", "").toLowerCase(Locale.ROOT);
    return new LevenshteinDistance(MOST_TYPOS).apply(letters, option.toLowerCase(Locale.ROOT)) >= 0;
  }

  private static Stream<Setting> ownSettings() {
    return Arrays.stream(Setting.values()).filter(Setting::isOwn);
  }
}
