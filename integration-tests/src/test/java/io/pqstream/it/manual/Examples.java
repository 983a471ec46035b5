package io.pqstream.it.manual;

import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The fenced blocks of one language on one page of the manual, joined in their order. */
record Examples(String page, String code) {
  private static final Pattern BLOCK =
      Pattern.compile("(?ms)(<!-- not run[^\\n]*-->\\n)?^ *```(\\w*)\\n(.*?)^ *```$");

  private static final Pattern EXAMPLE_ROOT =
      Pattern.compile("(?<![\\w./])(s3a://bucket|/data|/mnt|/tmp)/");

  static List<Examples> in(String language) throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Project.root().resolve("README.md")));
    try (Stream<Path> docs = Files.list(Project.root().resolve("docs"))) {
      docs.filter(page -> page.toString().endsWith(".md")).sorted().forEach(pages::add);
    }
    List<Examples> found = new ArrayList<>();
    for (Path page : pages) {
      String code =
          BLOCK
              .matcher(Files.readString(page))
              .results()
              .filter(block -> block.group(1) == null && block.group(2).equals(language))
              .map(block -> block.group(3).stripIndent())
              .collect(Collectors.joining("\n"));
      if (!code.isEmpty()) {
        found.add(new Examples(page.getFileName().toString(), code));
      }
    }
    return found;
  }

  /**
   * Writes the table {@code events} in {@code folder}, and returns the code with its paths there.
   */
  String preparedIn(Path folder) {
    SparkJvm.shared()
        .run(
            spark ->
                spark
                    .range(0, 300, 1, 1)
                    .selectExpr(
                        "id",
                        "concat('event ', id) name",
                        "cast(repeat('x', cast(id as int)) as binary) payload",
                        "named_struct('bytes', X'CAFE', 'path', concat(id, '.png')) image",
                        "date_add(date'2026-01-01', cast(id % 3 as int)) day")
                    .write()
                    .partitionBy("day")
                    .parquet(folder + "/events"));
    return EXAMPLE_ROOT.matcher(code).replaceAll(Matcher.quoteReplacement(folder + "/"));
  }

  @Override
  public String toString() {
    return page;
  }
}
