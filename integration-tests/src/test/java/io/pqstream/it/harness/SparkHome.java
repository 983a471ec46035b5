package io.pqstream.it.harness;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/**
 * A Spark installation made of the jars that Maven resolved for these tests.
 *
 * <p>Neither pqstream nor the tests are on its class path. They arrive as a user's jars do, in a
 * class loader below Spark's, where package-private members of Spark are out of reach.
 */
public final class SparkHome {
  private static final Path HOME = Project.newScratchDirectory("home");
  private static final List<String> JARS = new ArrayList<>();
  private static final List<Path> TABLE_JARS = new ArrayList<>();

  static {
    try {
      install();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private SparkHome() {}

  /** Returns {@code spark-submit} with these arguments, in a 512 MB heap. */
  public static ProcessBuilder submit(List<String> arguments) {
    return submit(List.of(), arguments);
  }

  /** Like {@link #submit(List)}, with options for the driver's JVM that override the defaults. */
  public static ProcessBuilder submit(List<String> jvmOptions, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptions().split(" ")));
    // As cluster managers do. No test can pass by catching an OutOfMemoryError.
    command.addAll(List.of("-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"));
    // These JVMs are too short-lived to repay the optimizing compiler.
    command.add("-XX:TieredStopAtLevel=1");
    // That option also shrinks the code cache to 48 MB, which Spark overflows.
    command.add("-XX:ReservedCodeCacheSize=240m");
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", HOME.resolve("conf") + File.pathSeparator + classPath()));
    command.add("org.apache.spark.deploy.SparkSubmit");
    command.addAll(List.of("--conf", "spark.ui.enabled=false"));
    command.addAll(arguments);
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().remove("SPARK_CONF_DIR");
    process.environment().put("SPARK_HOME", HOME.toString());
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    process.environment().put("SPARK_SCALA_VERSION", scalaBinaryVersion());
    return process.directory(Project.newScratchDirectory("spark").toFile());
  }

  /** Returns Spark and the libraries of the tests, without pqstream. */
  public static String classPath() {
    return String.join(File.pathSeparator, JARS);
  }

  /** Returns the jars of Delta and Iceberg, which Spark has only where a test attaches them. */
  public static List<Path> tableJars() {
    return List.copyOf(TABLE_JARS);
  }

  /** Writes Ivy's settings for a {@code --packages} that looks only in {@code m2} in a folder. */
  public static Path ivySettings(Path folder) throws IOException {
    String settings =
        """
        <ivysettings>
          <settings defaultResolver="local"/>
          <resolvers><ibiblio name="local" m2compatible="true" root="%s"/></resolvers>
        </ivysettings>
        """;
    return Files.writeString(
        folder.resolve("ivysettings.xml"), settings.formatted(folder.resolve("m2").toUri()));
  }

  /** Returns the classes and resources of the tests, as an application's jar. */
  static Path testsJar() {
    return HOME.resolve("tests.jar");
  }

  private static String scalaBinaryVersion() {
    return scala.util.Properties.versionNumberString().replaceFirst("\\.\\d+$", "");
  }

  private static void install() throws IOException {
    Path jars = Files.createDirectory(HOME.resolve("jars"));
    try (OutputStream file = Files.newOutputStream(testsJar());
        JarOutputStream tests = new JarOutputStream(file)) {
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        Path path = Path.of(entry).toAbsolutePath().normalize();
        if (entry.isEmpty() || !Files.exists(path) || Files.isSameFile(path, Project.jar())) {
          continue;
        }
        if (Files.isDirectory(path)) {
          addAll(path, tests);
        } else if (path.getFileName().toString().matches("(delta|iceberg)-.*")) {
          TABLE_JARS.add(path);
        } else {
          Files.createSymbolicLink(jars.resolve(JARS.size() + "-" + path.getFileName()), path);
          JARS.add(path.toString());
        }
      }
    }
    Files.copy(
        Project.root().resolve("integration-tests/src/test/resources/log4j2.properties"),
        Files.createDirectory(HOME.resolve("conf")).resolve("log4j2.properties"));
  }

  private static void addAll(Path directory, JarOutputStream jar) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        jar.putNextEntry(new JarEntry(directory.relativize(file).toString()));
        Files.copy(file, jar);
      }
    }
  }
}
