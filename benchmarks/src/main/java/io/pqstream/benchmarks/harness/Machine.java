package io.pqstream.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** What the operating system says about the hardware and about this process. */
public final class Machine {
  private Machine() {}

  /** Returns the most memory that this process has had resident, or NaN outside Linux. */
  public static double peakResidentBytes() throws IOException {
    return property("/proc/self/status", "VmHWM")
        .map(kibibytes -> Double.parseDouble(kibibytes.replace("kB", "")) * 1024)
        .orElse(Double.NaN);
  }

  /** Returns the bytes of heap that survive a full collection. */
  public static long retainedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static String describe() throws IOException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        "Measured on %s (%d cores, %.0f GiB), %s, Java %s, Spark %s.",
        property("/proc/cpuinfo", "model name").orElse(system.getArch()),
        system.getAvailableProcessors(),
        system.getTotalMemorySize() / (double) (1 << 30),
        system.getName(),
        System.getProperty("java.version"),
        org.apache.spark.package$.MODULE$.SPARK_VERSION());
  }

  private static Optional<String> property(String file, String key) throws IOException {
    Path path = Path.of(file);
    if (!Files.isReadable(path)) {
      return Optional.empty();
    }
    return Files.readAllLines(path).stream()
        .filter(line -> line.startsWith(key))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst();
  }
}
