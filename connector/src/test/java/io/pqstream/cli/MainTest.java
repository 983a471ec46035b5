package io.pqstream.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
  @ParameterizedTest
  @ValueSource(strings = {"inspect", "sql", "rewrite", "sidecar", "cache", "doctor", "demo"})
  void everyCommandHasHelpWithExamplesOfItsOwn(String command) {
    Run help = Run.of(command, "--help");
    assertThat(help.exitCode()).isZero();
    assertThat(help.out()).containsSubsequence("Usage:", "Examples:", "  pqstream " + command);
    assertThat(Run.of("--help").out()).contains("  " + command + " ");
    assertThat(Run.of(command, "--version").out()).startsWith("pqstream ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "inspct,x | Did you mean 'inspect'?",
        "inspect | PATH",
        "inspect,--jsn,x | --json",
        "rewrite,in | OUT",
        "cache,flush,x | stats or clear",
        "demo,--values,351 | 1 to 350",
        "sql,--rows,0,select 1 | --rows",
        "sql,--rws,select 1 | Unknown option: '--rws'",
        "sql,select * from pqstream./data/events | backticks",
        "sql,select * from pqstream.'events' | backticks",
        "sql,select * from pqstream. where id = 1 | single quotes"
      })
  void aWrongCommandLineGetsOneLineAndExitCodeTwo(String words, String advice) {
    Run run = Run.of((Object[]) words.split(","));
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).hasLineCount(1).startsWith("pqstream: ").contains(advice);
    assertThat(run.out()).isEmpty();
  }

  @Test
  void aStatementThatStartsWithACommentIsNoOption() {
    assertThat(Run.of("sql", "-- all of it\nselect * from pqstream.").err()).contains("backticks");
  }

  @Test
  void aFailureIsOneLineUnlessMoreIsAskedFor(@TempDir Path folder) {
    Path missing = folder.resolve("missing");
    assertThat(Run.of("inspect", missing))
        .isEqualTo(
            new Run(1, "", "pqstream: There is no file or folder at 'file:" + missing + "'\n"));
    assertThat(Run.of("inspect", "--verbose", missing).err()).contains("\tat io.pqstream.");
    assertThat(Run.of("inspect", folder).err()).hasLineCount(1).contains("no data file");
    assertThat(Run.of("cache", "stats", "dbfs:/cache").err())
        .hasLineCount(1)
        .contains("local disk");
    assertThat(Run.of("cache", "stats", "file:" + missing).err())
        .hasLineCount(1)
        .contains("no folder");
  }

  @Test
  void clearingAFolderThatIsNoCacheDeletesNothing(@TempDir Path folder) throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
    assertThat(Run.of("cache", "clear", folder).out()).startsWith("Deleted 0 B in 0 ranges");
    assertThat(notes).hasContent("mine");
  }
}
