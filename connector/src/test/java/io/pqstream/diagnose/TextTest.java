package io.pqstream.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.format.CorruptFileException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.concurrent.ExecutionException;
import org.apache.spark.SparkException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0 B",
    "1023, 1023 B",
    "1024, 1 KiB",
    "1048575, 1.0 MiB",
    "10485000, 10 MiB",
    "1426869632, 1.3 GiB",
    "9223372036854775807, 8 EiB"
  })
  void sizes(long bytes, String expected) {
    assertThat(Text.size(bytes)).isEqualTo(expected);
  }

  @Test
  void escapesWhatTerminalsObeyAndNothingElse() {
    String hostile = new String(new int[] {0x1b, '[', 0x9b, 0x202e, '\r', 0x7f}, 0, 6);
    assertThat(Text.printable(hostile)).isEqualTo("\\u001b[\\u009b\\u202e\\r\\u007f");
    assertThat(Text.printable("größe 名前 🙂")).isEqualTo("größe 名前 🙂");
  }

  @Test
  void aFailureIsToldByItsCauseNotBySparksWrappers() {
    Exception fault = new CorruptFileException("it is empty", new IOException("a detail")).in("f");
    Exception aborted = new SparkException("Job aborted due to stage failure: \n\tat x", fault);
    assertThat(Failures.oneLine(new ExecutionException(aborted)))
        .isEqualTo("Cannot read f: it is empty");
  }

  @Test
  void aMessageThatSaysLittleGetsItsClassName() {
    assertThat(Failures.oneLine(new AccessDeniedException("/data")))
        .isEqualTo("AccessDeniedException: /data");
    assertThat(Failures.oneLine(new OutOfMemoryError("Java heap space")))
        .isEqualTo("OutOfMemoryError: Java heap space");
  }
}
