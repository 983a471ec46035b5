package io.pqstream.iceberg.shim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergLibraryTest {
  @ParameterizedTest
  @ValueSource(strings = {"1.11.0", "1.12.3-vendor-1", "1.100.0-SNAPSHOT"})
  void servesEveryLaterMinorVersion(String version) {
    assertThat(IcebergLibrary.whyUnknown(version)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.10.1", "1.9.2", "0.14.0", "2.11.0", "unknown"})
  void leavesAnyOtherVersionAlone(String version) {
    assertThat(IcebergLibrary.whyUnknown(version)).endsWith("this is " + version);
  }

  @Test
  void findsANewMethodEvenIfItHasADefault() {
    String older = "hasNext/0 next/0 remove/0";
    assertThat(IcebergLibrary.unknownMethod(Iterator.class, older)).contains("forEachRemaining");
    assertThat(IcebergLibrary.unknownMethod(Iterator.class, older + " forEachRemaining/1"))
        .isNull();
  }
}
