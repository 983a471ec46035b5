package io.pqstream.spark.conf;

import io.pqstream.io.FetchOptions;
import io.pqstream.read.ReadOptions;
import io.pqstream.read.page.Checksums;
import io.pqstream.sidecar.SidecarMode;
import io.pqstream.spark.shim.ScalaCollections;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The value of every {@link Setting} for one read or write: its option, else the session's setting,
 * else its default. They are resolved and checked on the driver, and sent to the tasks.
 */
public final class PqStreamOptions implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String PARQUET_CHECKSUMS = "parquet.page.verify-checksum.enabled";

  private static final Map<List<Object>, PqStreamOptions> RECENT =
      Collections.synchronizedMap(new LRUMap<>(32));

  /** When Spark's own reader or writer takes a file. */
  public enum Fallback {
    AUTO,
    NEVER,
    ALWAYS
  }

  /**
   * The accepted texts by session name. They are parsed where they are used, so that {@code ~} is
   * the home folder of each machine.
   */
  private final TreeMap<String, String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private PqStreamOptions() {}

  /**
   * Resolves {@code options}, whose keys may be in any case, in a session. Warns of likely
   * mistakes.
   *
   * @throws IllegalArgumentException for a bad value, naming the accepted ones
   */
  public static PqStreamOptions of(SparkSession spark, Map<String, String> options) {
    String checksums = spark.sparkContext().hadoopConfiguration().get(PARQUET_CHECKSUMS);
    // Every rule asks for each scan, and mostly about the same settings.
    List<Object> question =
        List.of(
            spark.sparkContext().applicationId(),
            spark.conf().getAll(),
            new HashMap<>(options),
            String.valueOf(checksums),
            TimeZone.getDefault().getID());
    PqStreamOptions known = RECENT.get(question);
    if (known == null) {
      known = resolve(spark, options, checksums);
      RECENT.put(question, known);
    }
    return known;
  }

  private static PqStreamOptions resolve(
      SparkSession spark, Map<String, String> options, @Nullable String checksums) {
    Map<String, String> session = ScalaCollections.toJava(spark.conf().getAll());
    session.keySet().removeIf(key -> Setting.startsWith(key, Setting.PREFIX));
    session.putAll(ownSettings(spark));
    LikelyMistakes.logOnce(spark.sparkContext(), LikelyMistakes.in(session, options));
    for (Setting setting : Setting.values()) {
      String name = setting.sessionName();
      if (spark.conf().isModifiable(name)) {
        session.put(name, spark.conf().get(name));
      } else if (!setting.isOwn()) {
        // This Spark lacks the setting, so a value has no effect on its reader, nor on ours.
        session.remove(name);
      }
    }
    if (checksums != null) {
      session.putIfAbsent(PARQUET_CHECKSUMS, checksums);
    }
    return of(session, options);
  }

  /** Resolves {@code options} over the given settings of a session. */
  public static PqStreamOptions of(Map<String, String> session, Map<String, String> options) {
    PqStreamOptions resolved = new PqStreamOptions();
    for (Setting setting : Setting.values()) {
      resolved.resolve(setting, session, options);
    }
    // As for parquet-java, the option beats the session, and any other text has no effect.
    String checksums =
        options.getOrDefault(PARQUET_CHECKSUMS, session.getOrDefault(PARQUET_CHECKSUMS, ""));
    if (checksums.strip().equalsIgnoreCase("false")) {
      resolved.texts.putIfAbsent(Setting.VERIFY_CHECKSUMS.sessionName(), "false");
    }
    return resolved;
  }

  /**
   * Tells whether a switch such as {@code replaceParquet} is on. As turning it off must always
   * work, no other setting is looked at, and it is off if any spelling of it says so.
   */
  public static boolean isOn(Setting setting, SparkSession spark, Map<String, String> options) {
    return isOn(setting, ownSettings(spark), options);
  }

  /** Like {@link #isOn(Setting, SparkSession, Map)}, over the given settings of a session. */
  public static boolean isOn(
      Setting setting, Map<String, String> session, Map<String, String> options) {
    Map<String, String> given = fromOptions(setting, options);
    if (given.isEmpty()) {
      given = fromSession(setting, session);
    }
    return given.values().stream()
            .noneMatch(text -> Boolean.FALSE.equals(Syntax.SWITCH.parser().apply(text)))
        && given.entrySet().stream()
            .allMatch(entry -> Syntax.SWITCH.parse(entry.getKey(), entry.getValue()));
  }

  /**
   * Returns pqstream's settings in a session, less any from start-up that it has set again in
   * another case.
   */
  public static Map<String, String> ownSettings(SparkSession spark) {
    Map<String, String> session = new HashMap<>();
    for (var all = spark.conf().getAll().iterator(); all.hasNext(); ) {
      var setting = all.next();
      if (Setting.startsWith(setting._1(), Setting.PREFIX)) {
        session.put(setting._1(), setting._2());
      }
    }
    List<String> own = List.copyOf(session.keySet());
    Predicate<String> isFromStartUp =
        key -> spark.sparkContext().getConf().getOption(key).contains(session.get(key));
    List<String> outdated =
        own.stream()
            .filter(
                key ->
                    own.stream()
                        .anyMatch(
                            other ->
                                !other.equals(key)
                                    && other.equalsIgnoreCase(key)
                                    && isFromStartUp.test(key)
                                    && !isFromStartUp.test(other)))
            .toList();
    outdated.forEach(session::remove);
    return session;
  }

  private void resolve(Setting setting, Map<String, String> session, Map<String, String> options) {
    fromOptions(setting, options)
        .forEach(
            (key, text) -> {
              setting.syntax().parse(key, text);
              texts.put(setting.isOwn() ? Setting.PREFIX + key : setting.sessionName(), text);
            });
    Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Map<String, String> settings = fromSession(setting, session);
    settings.forEach(
        (key, text) -> {
          Object value = setting.syntax().parse(key, text);
          String other = spellings.get(key);
          if (other != null
              && !value.equals(
                  setting.syntax().parse(other, Objects.requireNonNull(settings.get(other))))) {
            throw new IllegalArgumentException(
                "The session sets %s to '%s' and %s to '%s', and does not say which came later. Unset one."
                    .formatted(other, settings.get(other), key, text));
          }
          if (texts.putIfAbsent(key, text) == null) {
            spellings.put(key, key);
          }
        });
  }

  private static Map<String, String> fromOptions(Setting setting, Map<String, String> options) {
    return select(options, setting::hasOption);
  }

  private static Map<String, String> fromSession(Setting setting, Map<String, String> session) {
    return select(
        session,
        key ->
            setting.isOwn()
                ? Setting.startsWith(key, Setting.PREFIX)
                    && setting.hasOption(key.substring(Setting.PREFIX.length()))
                : key.equals(setting.sessionName()));
  }

  private static Map<String, String> select(Map<String, String> all, Predicate<String> byKey) {
    Map<String, String> selected = new LinkedHashMap<>();
    all.forEach(
        (key, text) -> {
          if (text != null && byKey.test(key)) {
            selected.put(key, text.strip());
          }
        });
    return selected;
  }

  /** Tells whether an option or the session gives one of pqstream's own settings a value. */
  public boolean isSet(Setting setting) {
    return texts.containsKey(setting.sessionName());
  }

  public boolean flag(Setting setting) {
    return get(setting, Boolean.class);
  }

  /** Returns the value of a setting that has a default. */
  public <T> T get(Setting setting, Class<T> type) {
    return find(setting, type).orElseThrow();
  }

  /**
   * Returns the value of a setting. Returns nothing if that is {@code auto} or {@code off}, or if
   * it is not set and its default is the writer's to apply.
   */
  public <T> Optional<T> find(Setting setting, Class<T> type) {
    String name = setting.sessionName();
    return Optional.ofNullable(
            texts.getOrDefault(name, setting.givesWayToParquet() ? null : setting.defaultText()))
        .<Object>map(text -> setting.syntax().parse(name, text))
        .<Object>flatMap(
            value -> value instanceof Optional<?> optional ? optional : Optional.of(value))
        .map(type::cast);
  }

  /** Returns a setting's values by dotted column path. Spark may have put those in lower case. */
  public <T> Map<String, T> byColumn(Setting setting, Class<T> type) {
    String prefix = setting.sessionName() + ".";
    Map<String, T> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    select(texts, name -> Setting.startsWith(name, prefix))
        .forEach(
            (name, text) ->
                columns.put(
                    name.substring(prefix.length()),
                    type.cast(setting.syntax().parse(name, text))));
    return columns;
  }

  /** Returns the cap on a task's memory, or nothing for {@code auto}. */
  public Optional<Long> memoryBudget() {
    return find(Setting.MEMORY_BUDGET, Long.class);
  }

  public Fallback fallback() {
    return get(Setting.FALLBACK, Fallback.class);
  }

  /** Returns how a task reads. A file that may be skipped must not yield rows of a bad page. */
  public ReadOptions readOptions() {
    Checksums verify = ignoreCorruptFiles() ? Checksums.VERIFY_FIRST : Checksums.VERIFY;
    return new ReadOptions(
        get(
            isSet(Setting.BATCH_SIZE) ? Setting.BATCH_SIZE : Setting.SPARK_BATCH_SIZE,
            Integer.class),
        flag(Setting.VERIFY_CHECKSUMS) ? verify : Checksums.IGNORE);
  }

  public SidecarMode sidecar() {
    return get(Setting.SIDECAR, SidecarMode.class);
  }

  /** Returns how files are fetched on this machine. */
  public FetchOptions fetch() {
    return new FetchOptions(
        find(Setting.CACHE_DIR, String.class).orElse(null), get(Setting.CACHE_SIZE, Long.class));
  }

  public boolean filterPushdown() {
    return flag(Setting.FILTER_PUSHDOWN);
  }

  public boolean ignoreCorruptFiles() {
    return flag(Setting.IGNORE_CORRUPT_FILES);
  }

  public boolean ignoreMissingFiles() {
    return flag(Setting.IGNORE_MISSING_FILES);
  }
}
