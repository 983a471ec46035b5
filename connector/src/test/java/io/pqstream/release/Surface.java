package io.pqstream.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pqstream.PqStream;
import io.pqstream.cli.Main;
import io.pqstream.spark.PqStreamExtensions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists the public classes, signatures, commands and flags of the pqstream on the class path. */
final class Surface {
  private static final Pattern COMMAND = Pattern.compile("(?m)(?<=^  )[a-z]+(?=  +[A-Z])");
  private static final Pattern FLAG =
      Pattern.compile("(?m)(?<=^  )-\\w(?=,)|(?<=^ {6}|^  -\\w, )--[\\w-]+");

  private Surface() {}

  static List<String> lines() {
    return Stream.concat(
            Stream.of(PqStream.class, PqStreamExtensions.class).flatMap(Surface::signatures),
            commandLines())
        .sorted()
        .toList();
  }

  private static Stream<String> signatures(Class<?> type) {
    Stream<String> members =
        Stream.<Executable[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods())
            .flatMap(Stream::of)
            .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
            .map(Executable::toGenericString);
    String header =
        type.toGenericString() + " extends " + type.getGenericSuperclass().getTypeName();
    return Stream.concat(Stream.of(header), members);
  }

  private static Stream<String> commandLines() {
    return find(COMMAND, help("--help"))
        .flatMap(
            command ->
                find(FLAG, help("help", command)).map(flag -> "pqstream " + command + " " + flag));
  }

  private static Stream<String> find(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group);
  }

  private static String help(String... arguments) {
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      Main.main(arguments);
    } finally {
      System.setOut(original);
    }
    // On a terminal the help has colours.
    return printed.toString(UTF_8).replaceAll("\\e\\[[\\d;]*m", "");
  }
}
