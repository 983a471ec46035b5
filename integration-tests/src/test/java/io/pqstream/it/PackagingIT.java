package io.pqstream.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

class PackagingIT {
  @Test
  void theJarHoldsNothingThatCanClashWithSpark() throws IOException {
    assertThat(Files.size(Project.jar())).isLessThan(10_000_000);
    assertThat(entries(Project.jar()))
        .allMatch(name -> name.matches("(io/pqstream|com/aayushatharva|lib|META-INF)/.*"))
        .contains(
            "META-INF/LICENSE",
            "META-INF/NOTICE",
            "lib/linux-x86_64/libbrotli.so",
            "lib/linux-aarch64/libbrotli.so",
            "lib/osx-x86_64/libbrotli.dylib",
            "lib/osx-aarch64/libbrotli.dylib");
  }

  @Test
  void theseTestsRunThePackagedJarInASmallHeap() {
    Path jar = Project.jar();
    SparkJvm.shared()
        .run(
            spark -> {
              Class<?> ours = Class.forName("io.pqstream.format.Footer");
              assertThat(Path.of(ours.getProtectionDomain().getCodeSource().getLocation().toURI()))
                  .isEqualTo(jar);
              assertThat(ours.getClassLoader()).isNotSameAs(SparkSession.class.getClassLoader());
              assertThat(Runtime.getRuntime().maxMemory()).isEqualTo(512L << 20);
            });
  }

  private static List<String> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }
}
