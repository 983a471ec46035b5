package io.pqstream.benchmarks.harness;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** A JFR recording of one race's timed rounds, if the settings ask for profiles. */
final class Profile implements Closeable {
  private static final Duration SAMPLE_PERIOD = Duration.ofMillis(5);

  private final Path file;
  private @Nullable Recording recording;

  Profile(String name) {
    this.file = Settings.profiles().resolve(name.replaceAll("\\W+", "-") + ".jfr");
  }

  void start() throws IOException, ParseException {
    if (Settings.profiling()) {
      recording = new Recording(Configuration.getConfiguration("profile"));
      recording.enable("jdk.ExecutionSample").withPeriod(SAMPLE_PERIOD);
      recording.enable("jdk.NativeMethodSample").withPeriod(SAMPLE_PERIOD);
      recording.start();
    }
  }

  @Override
  public void close() throws IOException {
    if (recording != null) {
      try (Recording finished = recording) {
        Files.createDirectories(Settings.profiles());
        finished.dump(file);
        System.out.println("Profile: " + file);
      }
    }
  }
}
