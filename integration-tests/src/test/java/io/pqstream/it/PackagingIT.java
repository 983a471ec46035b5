package io.pqstream.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.pqstream.PqStream;
import io.pqstream.it.harness.Project;
import io.pqstream.it.harness.SparkHome;
import io.pqstream.it.harness.SparkJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  @Test
  void sourcesAndJavadocComeWithIt() throws IOException {
    assertThat(entries(Project.jar().resolveSibling("pqstream-sources.jar")))
        .contains("io/pqstream/PqStream.java", "META-INF/LICENSE");
    assertThat(entries(Project.jar().resolveSibling("pqstream-javadoc.jar")))
        .contains(
            "io/pqstream/PqStream.html",
            "io/pqstream/spark/PqStreamExtensions.html",
            "io/pqstream/spark/PqStreamPlugin.html");
  }

  @Test
  void thePomPullsInNothing() {
    assertThat(pom()).content().doesNotContain("<dependency>", "<parent>").contains("Apache-2.0");
  }

  /** The repository holds nothing else, so this fails if the pom asks for anything. */
  @Test
  @Tag("ci")
  void sparkResolvesItFromALocalRepository(@TempDir Path folder) throws IOException {
    String version = PqStream.class.getPackage().getImplementationVersion();
    Path home = Files.createDirectories(folder.resolve("m2/io/pqstream/pqstream/" + version));
    Files.copy(Project.jar(), home.resolve("pqstream-" + version + ".jar"));
    Files.copy(pom(), home.resolve("pqstream-" + version + ".pom"));
    Path ivy = SparkHome.ivySettings(folder);
    try (SparkJvm jvm =
        SparkJvm.start(
            "--packages=io.pqstream:pqstream:" + version,
            "--conf=spark.jars.ivySettings=" + ivy,
            "--conf=spark.jars.ivy=" + folder.resolve("ivy"))) {
      jvm.run(
          spark -> {
            spark.range(10).write().format("pqstream").save(folder + "/ten");
            assertThat(spark.read().format("pqstream").load(folder + "/ten").count()).isEqualTo(10);
            assertThat(PqStream.class.getProtectionDomain().getCodeSource().getLocation().getPath())
                .startsWith(folder + "/ivy/");
          });
    }
  }

  private static Path pom() {
    return Project.jar().resolveSibling("pqstream.pom");
  }

  private static List<String> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }
}
